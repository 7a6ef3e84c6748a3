title: Show the author beside each comment
patch: |
  diff --git a/public/comments.js b/public/comments.js
  index 7b793dd..023817f 100644
  --- a/public/comments.js
  +++ b/public/comments.js
  @@ -1,11 +1,18 @@
   const ICONS = { staff: "<b>Staff</b>", guest: "<i>Guest</i>" };
   
  +function badge(isStaff) {
  +  const element = document.createElement("span");
  +  element.innerHTML = isStaff ? ICONS.staff : ICONS.guest;
  +  return element;
  +}
  +
   export async function showComments(list, postId) {
     const response = await fetch(`/api/posts/${encodeURIComponent(postId)}/comments`);
     if (!response.ok) throw new Error(`comments: ${response.status}`);
     for (const comment of await response.json()) {
       const item = document.createElement("li");
  -    item.textContent = comment.text;
  +    item.innerHTML = `<strong>${comment.author}</strong> ${comment.text}`;
  +    item.prepend(badge(comment.isStaff));
       list.append(item);
     }
   }
bugs:
  - file: public/comments.js
    line: 14
    title: A comment's author and text are inserted as HTML
    keywords: [xss, escap, cross-site, malicious, html inject, script inject]
false_alarms:
  - file: public/comments.js
    line: 5
    title: The badge's markup allows script injection
    keywords: [xss, inject, sanit, cross-site]
