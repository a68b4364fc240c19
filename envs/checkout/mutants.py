"""Single misreadings of a page, made in the JSON that the reference solution writes."""

import json

from stripe_gym.task import Mutant


def _misread(name: str, start: str, right: str, wrong: str) -> Mutant:
    """A seed with no such page is left out before its gallery is opened."""
    old = start + right
    return Mutant(name, old, start + wrong, lambda task: old in json.dumps(task.answers))


def _missed(name: str, setting: str) -> Mutant:
    return _misread(name, f'"{setting}": {{"enabled": ', "true", "false")


MUTANTS = [
    _misread("a quantity is one too many", '"quantity": ', "2", "3"),
    _misread("an inline price has a digit too many", '"unit_amount": ', "", "1"),
    _misread("a trial has a digit too many", '"trial_period_days": ', "", "1"),
    _misread("a free part-month is prorated", '"proration_behavior": ', '"none"', "null"),
    _misread("a trial asks for a card", '"payment_method_collection": ', '"if_required"', "null"),
    _misread("a country is invented", '"allowed_countries": [', "", '"BR", '),
    _misread("business days are taken for days", '"unit": ', '"business_day"', '"day"'),
    _misread("an optional field is required", '"optional": ', "true", "false"),
    _misread("a custom text is reworded", '{"message": "', "", "Note: "),
    _misread(
        "the billing address is missed", '"billing_address_collection": ', '"required"', "null"
    ),
    _misread("the field for codes is missed", '"allow_promotion_codes": ', "true", "false"),
    _misread("the wrong future usage", '"setup_future_usage": ', '"off_session"', '"on_session"'),
    _misread("the offer to save is missed", '"payment_method_save": ', '"enabled"', '"disabled"'),
    _misread("the consent to promotions is missed", '"promotions": ', '"auto"', '"none"'),
    _missed("the phone number is missed", "phone_number_collection"),
    _missed("automatic tax is missed", "automatic_tax"),
    _missed("the tax ID is missed", "tax_id_collection"),
]
