"""The shop's parts, and the sizes that must agree with one another.

An instance serves WORKERS / WORK_SECONDS = 40 requests a second. So one instance is half busy
with the usual traffic and swamped by a rush, which keeps two instances three quarters busy.
"""

GATEWAY = "gateway"
ORDERS = "order-service"
DATABASE = "inventory-db"
CUSTOMERS = "customers"
SCRAPER = "scraper"

ORDER_INSTANCES = [f"{ORDERS}-{number}" for number in range(6)]
RUNNING_AT_FIRST = [DATABASE, ORDER_INSTANCES[0], GATEWAY]

USUAL_RATE = 20
RUSH_RATE = 60
WORKERS = 8
WORK_SECONDS = 0.2
QUEUE_LIMIT = 12

SKUS = range(1000, 1040)
POOL_SIZE = 10
# The gateway gives up first, so a wait for the pool reaches the customer as a 504.
GATEWAY_TIMEOUT_SECONDS = 1.0
POOL_TIMEOUT_SECONDS = 1.2

# How far back the customers remember.
RECENT_SECONDS = 2
