title: Paginate the order list
patch: |
  diff --git a/orders/page.go b/orders/page.go
  index 2c1d5f1..2df5899 100644
  --- a/orders/page.go
  +++ b/orders/page.go
  @@ -1,8 +1,18 @@
   package orders
   
   const pageSize = 20
   
  -// List returns the orders to show.
  -func List(all []Order) []Order {
  -	return all
  +// List returns one page of orders. Pages are numbered from 1.
  +func List(all []Order, page int) []Order {
  +	if page < 1 || page > Pages(len(all)) {
  +		return nil
  +	}
  +	start := (page - 1) * pageSize
  +	end := min(start+pageSize, len(all))
  +	return all[start:end]
  +}
  +
  +// Pages returns how many pages it takes to show count orders.
  +func Pages(count int) int {
  +	return count / pageSize
   }
bugs:
  - file: orders/page.go
    line: 17
    title: Rounding down hides the last, partly filled page
    keywords: [rounds, rounded, rounding, round up, ceil, partial, remainder, last page, truncat, integer division, off-by-one, off by one, divisible]
false_alarms:
  - file: orders/page.go
    line: 12
    title: The slice bounds can be out of range
    keywords: [out of range, out of bounds, panic]
