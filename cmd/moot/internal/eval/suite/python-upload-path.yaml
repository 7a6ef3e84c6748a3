title: Serve uploaded attachments
patch: |
  diff --git a/web/attachments.py b/web/attachments.py
  index fe9c08d..fcf986a 100644
  --- a/web/attachments.py
  +++ b/web/attachments.py
  @@ -1,11 +1,19 @@
   from pathlib import Path
   
  -from flask import Flask
  +from flask import Flask, abort, request, send_file
   
   app = Flask(__name__)
   UPLOADS = Path("/srv/app/uploads")
   
   
   @app.get("/attachments")
   def names() -> list[str]:
       return sorted(path.name for path in UPLOADS.iterdir())
  +
  +
  +@app.get("/attachment")
  +def attachment():
  +    path = UPLOADS / request.args.get("name", "")
  +    if not str(path).startswith(str(UPLOADS)) or not path.is_file():
  +        abort(404)
  +    return send_file(path, as_attachment=True)
bugs:
  - file: web/attachments.py
    line: 16
    end_line: 17
    title: The prefix check is made on an unresolved path, so ../ escapes the folder
    keywords: [traversal, "../", resolve, arbitrary file, outside, path manipulation]
false_alarms: []
