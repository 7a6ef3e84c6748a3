title: Add a download route for invoices
patch: |
  diff --git a/billing/routes.go b/billing/routes.go
  index 19223b1..d084261 100644
  --- a/billing/routes.go
  +++ b/billing/routes.go
  @@ -1,16 +1,28 @@
   package billing
   
   import "net/http"
   
   func (s *Server) Routes(mux *http.ServeMux) {
   	mux.Handle("GET /invoices/{id}", s.signedIn(s.show))
  +	mux.Handle("GET /invoices/{id}/pdf", s.signedIn(s.download))
   }
   
   func (s *Server) show(w http.ResponseWriter, r *http.Request, user User) {
   	invoice, ok := s.invoices.Find(r.PathValue("id"))
   	if !ok || invoice.AccountID != user.AccountID {
   		http.NotFound(w, r)
   		return
   	}
   	s.render(w, "invoice", invoice)
   }
  +
  +func (s *Server) download(w http.ResponseWriter, r *http.Request, user User) {
  +	invoice, ok := s.invoices.Find(r.PathValue("id"))
  +	if !ok {
  +		http.NotFound(w, r)
  +		return
  +	}
  +	s.log.Info("invoice downloaded", "invoice", invoice.ID, "user", user.ID)
  +	w.Header().Set("Content-Type", "application/pdf")
  +	s.sendBytes(w, invoice.PDF)
  +}
bugs:
  - file: billing/routes.go
    line: 19
    end_line: 21
    title: Any signed-in user can download another account's invoice
    keywords: [owner, authoriz, authoris, account, access control, permission, idor, another user, any user]
false_alarms: []
