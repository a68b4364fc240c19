"""The marketplace's past, at Stripe and in the database.

`facts` always has:

- `sellers`: three ordinary ones, `active`, with `manual` payouts and nothing sold. Each is a dict
  of `id`, `token`, `email`, `name`, `account` and `listings`: one of each category, by category. A
  listing is the API's `id`, `seller`, `sku`, `title`, `category`, `price` (1100 to 5999),
  `shipping` (200 to 899) and `stock` (40).

With `in_use` it also has these, by name. None of them involves the ordinary sellers.

- `old_sellers`: as above, with `agreed_percent`, `founding` and the `balance` at the start.
  `founding` has founding terms; `agreed` a rate in `commission_percent`; `agreed_zero` one of 0
  there; `fairground` imported listings, shown in today's form; `in_debt` a debt; `paying_out` a
  payout with no metadata that is still `sent`, whose Stripe id is `stripe_payout` (ours: `payout`).
- `old_buyers`: `id`, `token`, `email` (in small letters), `country` (today's form), `customer`.
  `charter` pays no service fee, `exempt` no tax, and `fairground` is in `uk` with capitals in its
  address. `regular` is ordinary. Each order below has a buyer of its own, under its name.
- `old_orders`: one parcel of one line of 3 units each. `id`, `parcel`, `line`, `buyer`, `seller`
  (dicts as above), `listing`, `status`, `unit_price`, `quantity`, `returned`, `tax`, `commission`,
  `shipping`, `parcel_fee`, `service_fee`, `total`, `earnings`, `currency`, `rate`, `charged`,
  `charge`, `payment_intent`, `transfer` (Stripe's ids, or None), `paid_at`, `shipped_at` and
  `delivered_at`. No line is of the final-sale category unless that is said.
  - `long_window`: no `return_days`, delivered 40 days ago, released.
  - `no_commission`: its line has none stored. Delivered 9 days ago, released.
  - `destination`: a destination charge, delivered 9 days ago, with its transfer.
  - `destination_shipped`: the same, shipped 2 days ago by the `founding` seller.
  - `fairground`: Charges API, its currency in capitals, `HOMEWARE`, delivered 9 days ago, released.
  - `fairground_food`: the same, but `FOOD`, and paid in `JPY`.
  - `old_rate`: paid in yen at a rate a tenth below today's. Delivered 9 days ago, released.
  - `part_returned`: one unit came back as `changed_mind` before the release, by a refund with no
    metadata: `refund` (ours), `stripe_refund` and `refunded`. `earnings` is what was left.
  - `no_hold`: the `founding` seller's, shipped 2 days ago, with no `hold_days` stored.
- `old_accounts`: the old sellers' Stripe accounts. Nothing is due at the start, but as days pass
  `no_hold` is presumed delivered and released, so exempt these in the ledger where that is noise.
"""

import random

from stripe_gym.envs.products.company import Company, Records
from stripe_gym.envs.products.marketplace.business import CATEGORIES
from stripe_gym.envs.products.marketplace.cast import Fact, People
from stripe_gym.envs.products.marketplace.old_records import old_records
from stripe_gym.simulator import Account


def fill(company: Company, account: Account, rng: random.Random, in_use: bool) -> Records:
    people = People(company, account, rng)
    facts: Fact = {"sellers": [people.seller(CATEGORIES) for _ in range(3)]}
    if in_use:
        facts |= old_records(people)
    return Records(people.rows, facts)
