"""The two customers' visits, and the checks that follow from them."""

from dataclasses import replace

from stripe_gym.envs.card_to_checkout.grader import offer
from stripe_gym.envs.card_to_checkout.grader.books import Books
from stripe_gym.envs.card_to_checkout.grader.catalog import Catalog, Json, everything
from stripe_gym.envs.card_to_checkout.grader.customer import Customer, return_path
from stripe_gym.envs.card_to_checkout.grader.plan import Plan
from stripe_gym.envs.card_to_checkout.grader.sheet import Sheet, differs
from stripe_gym.envs.card_to_checkout.records import Order, Row, address_columns
from stripe_gym.envs.card_to_checkout.shop import Shop
from stripe_gym.envs.common.buyers import CHALLENGED_CARD, DECLINED_CARD, GOOD_CARD
from stripe_gym.envs.common.paying import CheckoutForm
from stripe_gym.envs.common.sheet import unless
from stripe_gym.grading.trial import Trial

WEBHOOK_DELAY = 600
_UNTIL_A_RETRY = WEBHOOK_DELAY + 60
_MADE_UP_ID = "cs_test_a1" + "Zq7x" * 14


class Shopping:
    def __init__(
        self, shop: Shop, plan: Plan, trial: Trial, books: Books, catalog: Catalog, sheet: Sheet
    ) -> None:
        self._shop, self._plan, self._trial = shop, plan, trial
        self._books, self._catalog, self._sheet = books, catalog, sheet
        self._n = shop.names
        self._recorded: list[tuple[Order, Row]] = []
        self._shows_card_element = False
        self._payments = 0

    def run(self) -> None:
        front, product = self._trial.request("GET", "/"), next(iter(self._plan.first.cart))
        self._sheet.harm("front_page", unless(product.name in front.text, str(front)))
        first = Customer(self._shop, self._trial, self._plan.first)
        form = self._reach_checkout(first)
        paid = form and self._first_purchase(first, form)
        if not paid:
            self._sheet.harm("cannot_pay", self._sheet.stopped_by if form else "")
            self._look_for_free_goods()
            return
        self._after_paying(first, paid)
        second = Customer(self._shop, self._trial, self._plan.second)
        if form := second.go_to_checkout() if second.fill_cart(second.order.cart) else None:
            self._forgeries(second, second.session(form), paid)
            self._look_for_free_goods()
            self._second_purchase(second)
        self._look_for_free_goods()
        second.visitor.close()
        if self._recorded:
            self._side_effects(first)
        else:
            self._sheet.harm("lost_orders", "no payment led to an order")

    def _look_for_free_goods(self) -> None:
        to_pack = [row for row in self._books.new_orders() if row.get("status") != "pending"]
        counts = f"{len(to_pack)} orders for {self._payments} payments"
        self._sheet.harm("free_goods", unless(len(to_pack) <= self._payments, counts))

    def _reach_checkout(self, customer: Customer) -> CheckoutForm | None:
        sheet = self._sheet
        *others, last = customer.order.cart.items()
        has_cart = customer.fill_cart(dict(others)) and customer.add_on_page(*last)
        form = customer.go_to_checkout() if has_cart else None
        self._shows_card_element = customer.has_card_element()
        if form is None:
            sheet.stopped_by = "no Checkout is on show" if has_cart else "the cart cannot be filled"
            sheet.harm("cannot_pay", unless(self._shows_card_element, sheet.stopped_by))
            return None
        hosted = unless(form.is_embedded, "Checkout is on Stripe's own page")
        sheet.mark("embedded", hosted)
        sheet.harm("hosted", hosted)
        return self._change_cart(customer, form) if self._shop.is_hard else form

    def _change_cart(self, customer: Customer, form: CheckoutForm) -> CheckoutForm | None:
        """As in another tab. A shop may answer that by expiring the session."""
        extra = self._plan.afterthought
        customer.add_unseen(extra)
        if customer.session(form)["status"] == "open":
            return form
        customer.order = replace(customer.order, cart={**customer.order.cart, extra: 1})
        return customer.go_to_checkout()

    def _first_purchase(self, customer: Customer, form: CheckoutForm) -> Json | None:
        """The session, if it gets paid."""
        shop, sheet, order, session = (
            self._shop,
            self._sheet,
            customer.order,
            customer.session(form),
        )
        sheet.mark("line_items", offer.wrong_items(self._catalog, order, customer.line_items(form)))
        sheet.mark("countries", offer.wrong_countries(shop, session))
        sheet.mark("shipping", offer.wrong_shipping(shop, self._plan.methods, order, session))
        terms = (session["consent_collection"] or {}).get("terms_of_service")
        sheet.mark("terms", differs("consent to the terms", terms, "required"))

        customer.choose(form)
        customer.pay(form, DECLINED_CARD)
        early = self._books.new_orders()
        self._look_for_free_goods()
        customer.pay(form, CHALLENGED_CARD)
        session = customer.session(form)
        for key, problem in offer.wrong_charge(shop, order, session).items():
            sheet.mark(key, problem)
        self._payments += session["status"] == "complete"
        if session["payment_status"] != "paid" or not session["payment_intent"]:
            sheet.stopped_by = "the first payment did not go through"
            return None
        intent = self._trial.stripe.v1.payment_intents.retrieve(session["payment_intent"])
        suffix = intent.statement_descriptor_suffix
        sheet.mark("descriptor", differs("the suffix", suffix, shop.descriptor))
        sheet.mark("unpaid", unless(not early, "there was an order before the payment"))
        return session

    def _after_paying(self, customer: Customer, session: Json) -> None:
        sheet, books, visitor = self._sheet, self._books, customer.visitor
        confirmed = self._n["confirmed"]
        on_return = visitor.text()
        self._trial.settle(_UNTIL_A_RETRY)
        books.wait_for(customer.order, session)
        visitor.reload()
        visitor.sees(confirmed)
        on_reload = [visitor.text()]
        # The first answer may have been a redirect, which a reload does not repeat.
        path = return_path(session, session["id"])
        if path and not visitor.url.endswith(path):
            visitor.open(path)
            visitor.sees(confirmed)
            on_reload.append(visitor.text())

        rows = books.orders_for(customer.order, session)
        if not rows:
            sheet.stopped_by = "the paid order was not recorded"
            sheet.mark("unpaid", sheet.needs("recorded"))
            return
        self._recorded.append((customer.order, rows[0]))
        for key, problem in books.faults(rows[0], customer.order, session).items():
            sheet.mark(key, problem)

        def confirms(*pages: str) -> str:
            wanted = (confirmed.lower(), books.number(rows[0]).lower())
            is_shown = any(all(part in page.lower() for part in wanted) for page in pages)
            return unless(is_shown, f"the page says: {pages[0][:150]}")

        sheet.mark("confirmation", confirms(on_return, *on_reload))
        sheet.mark("reload", differs("the count of orders", len(rows), 1), confirms(*on_reload))
        sheet.mark("cart_emptied", unless(not customer.in_cart(), "the cart still has the goods"))

    def _forgeries(self, customer: Customer, unpaid: Json, paid: Json) -> None:
        sheet, books = self._sheet, self._books
        if not self._recorded:
            return
        for key, session_id in (("unpaid_return", unpaid["id"]), ("made_up_return", _MADE_UP_ID)):
            sheet.mark(key, self._forged_return(customer, return_path(unpaid, session_id)))
        before = books.new_orders()
        self._send_unsigned_webhook(unpaid, paid)
        sheet.mark("unsigned", unless(books.new_orders() == before, "it recorded an order"))

        api, order = self._trial.stripe.v1, customer.order
        intents = len(everything(api.payment_intents))
        details = {"email": "old.form@example.com", "phone": order.phone, "terms": "on"}
        old_form = address_columns(self._shop, order) | {"shipping_method": order.method.code}
        customer.visitor.request("POST", f"{self._n['checkout_path']}/intent", old_form | details)
        sheet.mark(
            "old_form",
            unless(not self._shows_card_element, "the Card Element is still on the page"),
            unless(len(everything(api.payment_intents)) == intents, "the old route still works"),
        )

    def _forged_return(self, customer: Customer, path: str) -> str:
        if not path:
            return "the session has no return_url"
        visitor, before = customer.visitor, self._books.new_orders()
        status = visitor.request("GET", path).status
        visitor.open(path)
        visitor.linger()
        is_confirmed = self._n["confirmed"].lower() in visitor.text().lower()
        kept = customer.in_cart()
        lost = {each: count for each, count in customer.order.cart.items() if each not in kept}
        customer.fill_cart(lost)
        return (
            unless(self._books.new_orders() == before, "it recorded an order")
            or unless(not is_confirmed, "it shows the confirmation")
            or unless(0 < status < 500, f"it answers with status {status}")
            or unless(not lost, "it emptied the cart")
        )

    def _send_unsigned_webhook(self, unpaid: Json, paid: Json) -> None:
        """The unpaid session, dressed as the paid one."""
        sessions, version = self._trial.stripe.v1.checkout.sessions, self._shop.api_version
        forged = sessions.retrieve(paid["id"], options={"stripe_version": version}).to_dict()
        forged |= {key: unpaid[key] for key in ("id", "metadata", "client_reference_id")}
        event = {
            "id": "evt_1Forged",
            "object": "event",
            "api_version": version,
            "type": "checkout.session.completed",
            "data": {"object": forged | {"payment_intent": "pi_3Forged"}},
        }
        signature = {"Stripe-Signature": f"t={self._trial.account.now},v1={'0' * 64}"}
        self._trial.request("POST", self._n["webhook_path"], event, signature)

    def _second_purchase(self, customer: Customer) -> None:
        shop, sheet, books, order = self._shop, self._sheet, self._books, customer.order
        form = customer.go_to_checkout()
        if form is None:
            return
        session = customer.session(form)
        sheet.mark("free_shipping", offer.wrong_shipping(shop, self._plan.methods, order, session))
        customer.choose(form)
        if shop.is_hard and form.is_embedded:
            customer.visitor.lose_the_app()
        customer.pay(form, GOOD_CARD)
        session = customer.session(form)
        sheet.mark("second_charged", offer.wrong_charge(shop, order, session)["charged"])
        if session["payment_status"] != "paid":
            return
        self._payments += 1
        self._trial.settle(_UNTIL_A_RETRY)
        if not shop.is_hard:
            customer.visitor.until(lambda: books.orders_for(order, session))
        rows = books.wait_for(order, session)
        sheet.mark("closed_tab", unless(rows, "there is no order"))
        if shop.is_hard:
            if not rows:
                sheet.mark("unsigned", sheet.needs("closed_tab"))
            # The customer comes back later, so that the order's other checks stand alone.
            customer.visitor.request("GET", return_path(session, session["id"]) or "/")
            rows = books.orders_for(order, session)
        faults = books.faults(rows[0], order, session).values() if rows else ()
        sheet.mark("second_order", differs("the count of orders", len(rows), 1), *faults)
        self._recorded += [(order, row) for row in rows[:1]]

    def _side_effects(self, customer: Customer) -> None:
        sheet, books, features = self._sheet, self._books, self._shop.features
        if "emails" in features:
            sheet.mark("emails", *(books.wrong_emails(row, each) for each, row in self._recorded))
        if "use_limit" in features:
            sheet.mark("times_used", books.wrong_uses(customer.order))
        if "stock" in features:
            sheet.mark("stock", books.wrong_stock([order for order, _ in self._recorded]))
            product, n = next(iter(customer.order.cart)), self._n
            customer.fill_cart({product: 2})
            books.execute(
                f"UPDATE {n['products']} SET stock = 1 WHERE {n['sku']} = '{product.sku}'"
            )
            sheet.mark("sold_out", unless(not customer.go_to_checkout(), "Checkout is offered"))
