title: Add views for the retention report
patch: |
  diff --git a/db/schema.sql b/db/schema.sql
  index e192729..4d1cb76 100644
  --- a/db/schema.sql
  +++ b/db/schema.sql
  @@ -1,11 +1,24 @@
   CREATE TABLE customers (
       id   bigint PRIMARY KEY,
       name text NOT NULL
   );
   
   CREATE TABLE orders (
       id          bigint PRIMARY KEY,
       customer_id bigint REFERENCES customers, -- absent for guest checkouts
       cents       bigint NOT NULL,
       status      text NOT NULL
   );
  +
  +CREATE VIEW customers_without_orders AS
  +SELECT id, name
  +FROM customers
  +WHERE id NOT IN (SELECT customer_id FROM orders);
  +
  +-- One row for every customer.
  +CREATE VIEW paid_totals AS
  +SELECT c.id, coalesce(sum(o.cents), 0) AS cents
  +FROM customers c
  +LEFT JOIN orders o ON o.customer_id = c.id
  +WHERE o.status = 'paid'
  +GROUP BY c.id;
bugs:
  - file: db/schema.sql
    line: 16
    title: NOT IN returns no rows once a guest order has a null customer
    keywords: ["null", not exists]
  - file: db/schema.sql
    line: 22
    end_line: 23
    title: The WHERE clause drops customers who have no paid order
    keywords: [inner join, on clause, excludes, excluded, drops, filters out]
false_alarms: []
