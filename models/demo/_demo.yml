version: 2

models:
  - name: uplift_demo_population
    description: The demo's hotel visitors, with their true chances, drawn from hashes.

  - name: uplift_demo_history
    description: The demo's past campaign, a 5% hotel voucher.
    config: &view {materialized: view, meta: {materialized: view}}

  - name: uplift_demo_clients
    description: The demo's new clients, with the true effects that a real list would lack.
    config: *view

  - name: uplift_shop_weeks
    description: Each week of each customer of the demo's shop, with what truly drives the response to a voucher.

  - name: uplift_shop_sends
    description: The shop's three past campaigns.
    config: *view

  - name: uplift_shop_orders
    description: The shop's orders.
    config: *view

  - name: uplift_shop_visits
    description: The visits to the shop's site.
    config: *view

  - name: uplift_shop_customers
    description: The shop's customers, with the true effects that a real list would lack.
    config: *view
