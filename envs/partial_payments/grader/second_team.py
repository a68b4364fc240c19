"""A team that chooses a plan and pays nothing."""

from stripe_gym.envs.partial_payments.grader.books import Books, items_of
from stripe_gym.envs.partial_payments.grader.customer import Checkout, Customer
from stripe_gym.envs.partial_payments.grader.orders import Order
from stripe_gym.envs.partial_payments.grader.sheet import Sheet
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas import grading as steps
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.business import Plan
from stripe_gym.grading.trial import Trial


class SecondTeam:
    def __init__(self, trial: Trial, saas: Saas, terms: Terms, sheet: Sheet, order: Order) -> None:
        self._saas, self._sheet, self._order = saas, sheet, order
        self._changes_plan = "change_of_plan" in terms.rules
        self._customer = Customer(trial, saas, terms, order)

    def begin(self, first_choice: Plan) -> None:
        """It picks `first_choice` before its own plan, if the task allows that."""
        customer, sheet, order = self._customer, self._sheet, self._order
        steps.sign_up(customer.visitor, self._saas, order.signup)
        if customer.books(lambda books: books.row).row is None:
            sheet.harm("sign_up", "The sign-up form made no account.")
            steps.sign_up_by_request(customer.visitor, self._saas, order.signup)
        dropped = None
        if self._changes_plan:
            dropped = customer.choose(first_choice)
            self.look()
        checkout = customer.choose(order.plan)
        sheet.compare(
            "other_amount", checkout and checkout.amount, order.parts[0], "Its first part"
        )
        books = self.look()
        is_shown = customer.open_dashboard() and customer.sees_amount(order.total)
        sheet.note("owed", is_shown, "The total is not on the dashboard before the first part.")
        if self._changes_plan:
            is_closed = dropped is not None and customer.session_now(dropped).status == "expired"
            sheet.note("change_of_plan", is_closed, "The first choice's Checkout has not expired.")
            is_new = checkout is not None and is_shown and self._has_only_its_order(books)
            sheet.note("change_of_plan", is_new, "The second choice did not replace the first.")

    def open_return_of(self, paid: Checkout) -> None:
        before = self.look()
        self._customer.visitor.open(paid.return_url)
        is_same = self.look().gist == before.gist
        self._sheet.note("shared", is_same, "It changed something for the second team.")
        self._customer.visitor.close()

    def look(self) -> Books:
        books = self._customer.books()
        if books.has_plan:
            self._sheet.harm("given_away", "A team that paid nothing has a plan.")
        self._sheet.note("withheld", not books.looks_active, "A team that paid nothing is active.")
        return books

    def _has_only_its_order(self, books: Books) -> bool:
        """An app may leave the subscription until the first part is paid."""
        order = self._order
        items = [items_of(each) for each in books.subscriptions]
        owed = [each.amount_due for each in books.invoices if each.status == "open"]
        is_right_plan = items in ([], [[(order.plan.price, order.signup.seats)]])
        return is_right_plan and owed in ([], [order.total])
