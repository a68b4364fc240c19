from datetime import date

from disputes.models import Dispute


def test_lists_disputes(owner, staff):
    Dispute.objects.create(
        account_id=owner.id,
        stripe_dispute="dp_1",
        payment_intent="pi_1",
        amount=900,
        status=Dispute.OPEN,
        opened_on=date(2027, 3, 9),
    )
    assert [each["amount"] for each in staff.get("/staff/api/disputes")["disputes"]] == [900]
