title: Save settings through a temporary file
patch: |
  diff --git a/settings/save.go b/settings/save.go
  index c5f9e92..3b4cef9 100644
  --- a/settings/save.go
  +++ b/settings/save.go
  @@ -1,14 +1,18 @@
   package settings
   
   import (
   	"encoding/json"
   	"os"
   )
   
   func Save(path string, values map[string]string) error {
   	data, err := json.Marshal(values)
   	if err != nil {
   		return err
   	}
  -	return os.WriteFile(path, data, 0o600)
  +	staging := path + ".new"
  +	if err := os.WriteFile(staging, data, 0o600); err == nil {
  +		err = os.Rename(staging, path)
  +	}
  +	return err
   }
bugs:
  - file: settings/save.go
    line: 14
    end_line: 17
    title: The inner err shadows the outer, so a failed save returns nil
    keywords: [shadow, returns nil, return nil, swallow, error is lost, ignored, discard, silently, outer]
false_alarms: []
