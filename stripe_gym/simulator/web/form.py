"""The right column: what the session asks of the customer."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from stripe_gym.simulator.account import Profile
from stripe_gym.simulator.api import schema
from stripe_gym.simulator.checkout.custom_fields import MAX_ANSWER_LENGTH
from stripe_gym.simulator.checkout.order import Order
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.web.cart import SHIPPING_FIELD
from stripe_gym.simulator.web.fields import (
    CARD_EXPIRY,
    CARD_NUMBER,
    WALLET_CODE,
    Field,
    Section,
    numbered,
)
from stripe_gym.simulator.web.wording import (
    country_name,
    format_delivery_estimate,
    format_money,
    join_facts,
    strings,
)

_EMAIL = r"(?=.{1,254}$)[^@\s]+@[^@\s]+\.[^@\s.]+"
_PHONE = r"(?=(\D*\d){6,15}\D*$)\+?[0-9 ().-]{6,24}"
# Link's test codes 000001 to 000003 are the wrong, the expired and the one attempt too many.
_WALLET_CODE = "(?!00000[123])[0-9]{6}"


@dataclass(frozen=True)
class Form:
    sections: list[Section]
    submit_note: str
    submit_label: str
    after_submit_note: str


def build_form(
    profile: Profile,
    session: Json,
    params: Json,
    order: Order | None,
    language: str,
    *,
    is_free: bool,
    uses_wallet: bool,
) -> Form:
    """`params` has what the session object leaves out. `order` is None in setup mode."""
    sections = [
        _contact(session, language),
        *_shipping(profile, session, order, language),
        Section(strings(language)["field.group"], _custom_fields(session, language)),
        *_payment(session, params, language, is_free=is_free, uses_wallet=uses_wallet),
        *_billing_address(profile, session, language),
        *_tax_id(session, language),
        *_consents(session, language),
    ]
    if session["automatic_tax"]["enabled"]:
        sections = [replace(one, fields=list(map(_repricing, one.fields))) for one in sections]
    return Form(
        [section for section in sections if section.fields or section.notice],
        _note(session, "submit"),
        strings(language)[f"submit.{_submit_kind(session, order)}"],
        _note(session, "after_submit"),
    )


def _repricing(field: Field) -> Field:
    return replace(field, reprices=field.name.endswith(("-country", "-postcode")))


def _note(session: Json, place: str) -> str:
    return str((session["custom_text"][place] or {}).get("message", ""))


def _submit_kind(session: Json, order: Order | None) -> str:
    if order is None:
        return "save"
    kind: str = session["submit_type"] or "auto"
    if kind == "auto":
        kind = "subscribe" if order.first_period else "pay"
    has_trial = order.first_period and order.first_period.kind == "trial"
    return "trial" if has_trial and kind == "subscribe" else kind


def _labelled(label: str, is_optional: bool, language: str) -> str:
    return strings(language)["field.optional"].format(label=label) if is_optional else label


def _contact(session: Json, language: str) -> Section:
    text = strings(language)
    if email := (session["customer_details"] or {}).get("email"):
        fields = [Field("email", text["contact.email_fixed"], "email", email, readonly=True)]
    else:
        fields = [Field("email", text["contact.email"], "email", pattern=_EMAIL)]
    for kind, name in (("individual", "full-name"), ("business", "trading-name")):
        wanted = session.get("name_collection", {}).get(kind)
        if wanted and wanted["enabled"]:
            label = _labelled(text[f"contact.{kind}"], wanted["optional"], language)
            fields.append(Field(name, label, required=not wanted["optional"]))
    if session["phone_number_collection"]["enabled"]:
        fields.append(Field("phone", text["contact.phone"], "tel", pattern=_PHONE))
    return Section("", fields)


def _shipping(
    profile: Profile, session: Json, order: Order | None, language: str
) -> Iterator[Section]:
    text = strings(language)
    if collection := session["shipping_address_collection"]:
        countries = _countries(collection["allowed_countries"], language)
        fields = [
            Field("ship-name", text["address.name"]),
            _country("ship", countries, profile, language),
            *_street_address("ship", language),
        ]
        note = _note(session, "shipping_address")
        yield Section(text["address.shipping"], fields, joined=True, note=note)
    if order and order.shipping_options:
        options = numbered(
            join_facts(
                option.rate["display_name"],
                format_money(option.amount, order.currency, language),
                format_delivery_estimate(option.rate["delivery_estimate"] or {}, language),
            )
            for option in order.shipping_options
        )
        title = text["shipping.method"]
        yield Section(title, [Field(SHIPPING_FIELD, title, "radio", "0", options=options)])


def _billing_address(profile: Profile, session: Json, language: str) -> Iterator[Section]:
    text = strings(language)
    is_required = session["billing_address_collection"] == "required"
    needs_location = (
        session["automatic_tax"]["enabled"] and not session["shipping_address_collection"]
    )
    if not is_required and not needs_location:
        return
    country = _country("bill", every_country(language), profile, language)
    if is_required:
        fields = [country, *_street_address("bill", language)]
        yield Section(text["address.billing"], fields, joined=True)
    else:
        fields = [country, Field("bill-postcode", text["address.postal_code"])]
        yield Section(text["address.tax"], fields, joined=True)


def _country(prefix: str, codes: list[str], profile: Profile, language: str) -> Field:
    return Field(
        f"{prefix}-country",
        strings(language)["address.country"],
        "select",
        str(codes.index(profile.country) if profile.country in codes else 0),
        options=numbered(country_name(code, language) for code in codes),
        meanings=codes,
    )


def _street_address(prefix: str, language: str) -> list[Field]:
    text = strings(language)
    return [
        Field(f"{prefix}-street", text["address.line"]),
        Field(f"{prefix}-city", text["address.city"], half=True),
        Field(f"{prefix}-postcode", text["address.postal_code"], half=True),
    ]


def _countries(codes: Iterable[str], language: str) -> list[str]:
    """In the order of their names."""
    names = {code: unicodedata.normalize("NFD", country_name(code, language)) for code in codes}
    return sorted(names, key=lambda code: names[code].casefold())


@cache
def every_country(language: str) -> list[str]:
    fields = schema.resource("checkout.session").fields
    collection = next(field for field in fields if field.name == "shipping_address_collection")
    return _countries(set(collection.children[0].enum) - {"ZZ"}, language)


def _custom_fields(session: Json, language: str) -> list[Field]:
    fields = []
    for index, custom in enumerate(session["custom_fields"]):
        name, is_required = f"extra-{index}", not custom["optional"]
        label = _labelled(custom["label"]["custom"], custom["optional"], language)
        build = _dropdown if custom["type"] == "dropdown" else _free_answer
        fields.append(build(Field(name, label, required=is_required), custom, language))
    return fields


def _dropdown(field: Field, custom: Json, language: str) -> Field:
    wanted, default = custom["dropdown"]["options"], custom["dropdown"]["default_value"]
    options = numbered(option["label"] for option in wanted)
    if default is None or not field.required:
        options.insert(0, ("", strings(language)["field.choose"]))
    chosen = next((str(at) for at, option in enumerate(wanted) if option["value"] == default), "")
    values = [option["value"] for option in wanted]
    return replace(field, kind="select", default=chosen, options=options, meanings=values)


def _free_answer(field: Field, custom: Json, language: str) -> Field:
    text, settings = strings(language), custom[custom["type"]]
    is_numeric = custom["type"] == "numeric"
    hint = join_facts(
        text["field.numeric"] if is_numeric else "",
        *(
            text[f"field.{limit}"].format(count=settings[limit])
            for limit in ("minimum_length", "maximum_length")
            if settings[limit]
        ),
    )
    lengths = f"{settings['minimum_length'] or 1},{settings['maximum_length'] or MAX_ANSWER_LENGTH}"
    pattern = ("[0-9]" if is_numeric else ".") + "{" + lengths + "}"
    return replace(field, default=settings["default_value"] or "", hint=hint, pattern=pattern)


def _payment(
    session: Json, params: Json, language: str, *, is_free: bool, uses_wallet: bool
) -> Iterator[Section]:
    text = strings(language)
    only_if_due = session["payment_method_collection"] == "if_required"
    card = [
        Field(CARD_NUMBER, text["card.number"], pattern="([0-9] ?){13,19}"),
        Field(CARD_EXPIRY, text["card.expiry"], pattern="(0[1-9]|1[0-2]) ?/? ?[0-9]{2}", half=True),
        Field("card-code", text["card.cvc"], pattern="[0-9]{3,4}", half=True),
        Field("card-name", text["card.name"]),
    ]
    if only_if_due and is_free:
        card = []
    notice = ""
    if usage := params.get("payment_intent_data", {}).get("setup_future_usage"):
        notice = text[f"card.{usage}"]
    elif only_if_due and session["mode"] == "subscription":
        notice = text["card.if_required"]
    has_wallet = (
        card and (session["wallet_options"] or {}).get("link", {}).get("display") != "never"
    )
    if has_wallet and uses_wallet:
        code = Field(
            WALLET_CODE, text["wallet.code"], hint=text["wallet.hint"], pattern=_WALLET_CODE
        )
        yield Section("Link", [code], notice=notice, switch=("card", text["wallet.close"]))
    else:
        switch = ("wallet", text["wallet.open"]) if has_wallet else None
        yield Section(text["card.group"], card, joined=True, notice=notice, switch=switch)
    if (session["saved_payment_method_options"] or {}).get("payment_method_save") == "enabled":
        yield Section("", [Field("remember", text["card.save"], "checkbox", required=False)])


def _tax_id(session: Json, language: str) -> Iterator[Section]:
    text, collection = strings(language), session.get("tax_id_collection")
    if not collection or not collection["enabled"]:
        return
    fields = [Field("company", text["tax_id.name"]), Field("company-number", text["tax_id.number"])]
    if collection["required"] == "if_supported":
        yield Section("", fields)
    else:
        yield Section("", [Field("as-company", text["tax_id.toggle"], "checkbox", required=False)])
        yield Section("", fields, shown_by="as-company")


def _consents(session: Json, language: str) -> Iterator[Section]:
    text, wanted = strings(language), session["consent_collection"] or {}
    if wanted.get("promotions") == "auto":
        yield Section("", [Field("news", text["consent.promotions"], "checkbox", required=False)])
    if wanted.get("terms_of_service") == "required":
        label = _note(session, "terms_of_service_acceptance") or text["consent.terms"]
        yield Section(text["consent.group"], [Field("agree", label, "checkbox")])
