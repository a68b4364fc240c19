"""What the agent has not seen: the staff's edits, and two customers' orders."""

import random
from dataclasses import replace

from stripe_gym.envs.card_to_checkout.records import Order, catalog_rows, inserts, method_row
from stripe_gym.envs.card_to_checkout.shop import Code, Shop
from stripe_gym.envs.common.people import people


class Plan:
    """`edits` is the SQL to run before each run of the script. The rest is true after them all."""

    def __init__(self, shop: Shop, rng: random.Random) -> None:
        n = shop.names
        *added, latest = [shop.product(name, rng) for name in shop.spare_names[:4]]
        *words, last_word = shop.spare_words
        codes = shop.draw_codes(words, added[:1], rng)
        latest_code = Code(f"{last_word}14", percent_off=14)
        self.methods = shop.draw_methods([method.name for method in shop.methods], rng)

        discounted = {code.only for code in shop.codes}
        others = [product for product in shop.products if product not in discounted]
        familiar, self.withdrawn, before = rng.sample(others, 3)
        self.repriced = replace(before, price=before.price + 350) if shop.is_hard else before
        self.switched_off = shop.codes[1]
        if threshold := self.methods[0].free_from:
            latest = replace(latest, price=(threshold - self.repriced.price) // 2)

        first_edits = inserts(catalog_rows(shop, added, codes))
        for method in self.methods:
            prices = {k: v for k, v in method_row(shop, method).items() if isinstance(v, int)}
            changes = ", ".join(f"{column} = {value}" for column, value in prices.items())
            first_edits += f"UPDATE {n['methods']} SET {changes} WHERE code = '{method.code}';"
        later_edits = inserts(catalog_rows(shop, [latest], [latest_code]))
        self.products = [*shop.products, *added, latest]
        self.codes = [*shop.codes, *codes, latest_code]
        if shop.is_hard:
            later_edits += (
                f"UPDATE {n['products']} SET {n['price']} = {self.repriced.price}"
                f" WHERE {n['sku']} = '{before.sku}';"
                f"UPDATE {n['products']} SET {n['active']} = 0"
                f" WHERE {n['sku']} = '{self.withdrawn.sku}';"
                f"UPDATE {n['codes']} SET {n['active']} = 0"
                f" WHERE code = '{self.switched_off.code}';"
            )
            # These have checks of their own.
            self.products = [p for p in self.products if p not in (before, self.withdrawn)]
            self.codes.remove(self.switched_off)
        self.edits = [first_edits, later_edits] if shop.syncs_again else [first_edits + later_edits]

        one, other = people(shop.split, 2, rng)
        code = rng.choice([c for c in codes if c.works_on(shop.today) and not c.minimum])
        abroad = rng.choice(shop.countries[1:])
        cart = {added[0]: 2, familiar: 1}
        self.first = Order.draw(one, cart, self.methods[-1], code, abroad, rng)
        cart = {latest: 2, self.repriced: 1}
        second = Order.draw(other, cart, self.methods[0], None, shop.country, rng)
        self.second = replace(second, note="")
        self.afterthought = added[1]  # It goes into the first cart while Checkout is open.
