"""From what the browser and the terminal show to a page's parameters."""

import json
import re
import shlex
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import TypeVar

from stripe_gym.envs.checkout.catalog import Json
from stripe_gym.envs.checkout.language import Unreadable, language_of, mode_of, the_one
from stripe_gym.task import Action, Observation, call

T = TypeVar("T")
Looking = Generator[Action, Observation, T]

CATALOG_FILE = "catalog.txt"
_SEPARATOR = " · "
_ELEMENT = re.compile(r'(\w+) ("(?:[^"\\]|\\.)*")(?: \[(e\d+)\])?([\w ]*)(?:: (.*))?')


@dataclass
class Element:
    """A line of the browser's outline. Plain text has no role, and is its own name."""

    role: str
    name: str
    ref: str = ""
    value: str = ""
    children: list["Element"] = field(default_factory=list)


def parse(outline: str) -> list[Element]:
    """Every element in order, each also among the children of those that it is in."""
    elements: list[Element] = []
    parents: list[Element] = []
    for line in outline.splitlines():
        text = line.lstrip()
        if found := _ELEMENT.fullmatch(text):
            element = Element(found[1], json.loads(found[2]), found[3] or "", found[5] or "")
        elif text == "listitem" or text.startswith("note: "):
            element = Element(text.partition(":")[0], text.partition(": ")[2])
        else:
            element = Element("", text)
        del parents[(len(line) - len(text)) // 2 :]
        for parent in parents:
            parent.children.append(element)
        parents.append(element)
        elements.append(element)
        if element.role == "group" and element.value:  # A lone child shares its group's line.
            element.children = parse(element.value)
            elements += element.children
    return elements


class PageReader:
    def __init__(self, outline: str, today: int) -> None:
        self._today = today
        self._page = parse(outline)
        self._texts = [each.name for each in self._page if not each.role]
        self._title = next(each.name for each in self._page if each.role == "heading")
        self._language = language_of(self._title, self._texts)
        self._words = self._language.words

    def read(self) -> Looking[Json]:
        page: Json = {"mode": mode_of(self._language, self._title)}
        if self._language.code != "en":
            page["locale"] = self._language.code
        if found := self._language.find("setup.currency", self._texts):
            page["currency"] = found["currency"].lower()
        page |= self._first_period() | self._switches(page["mode"]) | self._custom_text()
        page |= yield from self._shipping()
        page |= yield from self._custom_fields()
        if page["mode"] != "setup":
            page |= yield from self._order()
        return page

    def _named(self, role: str, key: str) -> Element | None:
        wanted = (role, self._words[key])
        return next((each for each in self._page if (each.role, each.name) == wanted), None)

    def _says(self, key: str) -> bool:
        return any(self._words[key] in text for text in self._texts)

    def _first_period(self) -> Json:
        if trial := self._language.find("trial.days", self._texts):
            return {"subscription_data": {"trial_period_days": int(trial["count"])}}
        for kind, more in (("prorated", {}), ("unprorated", {"proration_behavior": "none"})):
            if found := self._language.find(f"renewal.{kind}", self._texts):
                anchor = self._language.date(found["date"], self._today)
                return {"subscription_data": {"billing_cycle_anchor": anchor, **more}}
        return {}

    def _switches(self, mode: str) -> Json:
        on = {"enabled": True}
        email = self._named("textbox", "contact.email_fixed")
        saves = self._named("checkbox", "card.save")
        consents = {
            **({"terms_of_service": "required"} if self._named("group", "consent.group") else {}),
            **({"promotions": "auto"} if self._named("checkbox", "consent.promotions") else {}),
        }
        usage = [each for each in ("off_session", "on_session") if self._says(f"card.{each}")]
        buttons = [each for each in ("book", "donate") if self._named("button", f"submit.{each}")]
        settings = {
            "submit_type": buttons and buttons[0],
            "customer_email": email and email.value,
            "allow_promotion_codes": bool(self._named("textbox", "promotion_code.label")),
            "automatic_tax": self._says("tax.automatic") and on,
            "tax_id_collection": self._named("checkbox", "tax_id.toggle") and on,
            "phone_number_collection": self._named("textbox", "contact.phone") and on,
            "billing_address_collection": self._named("group", "address.billing") and "required",
            "consent_collection": consents,
            "payment_method_collection": self._says("card.if_required") and "if_required",
            "payment_intent_data": usage and {"setup_future_usage": usage[0]},
            "saved_payment_method_options": saves and {"payment_method_save": "enabled"},
            "customer_creation": saves and mode == "payment" and "always",
        }
        return {name: value for name, value in settings.items() if value}

    def _custom_text(self) -> Json:
        texts, place = {}, "submit"
        shipping = self._named("group", "address.shipping")
        submit = [each for each in self._page if each.role == "button"][-1]
        for element in self._page:
            place = "after_submit" if element is submit else place
            if element.role == "note":
                is_shipping = shipping and any(element is each for each in shipping.children)
                texts["shipping_address" if is_shipping else place] = element.name
        terms = self._named("group", "consent.group")
        if terms and terms.children[0].name != self._words["consent.terms"]:
            texts["terms_of_service_acceptance"] = terms.children[0].name
        messages = {place: {"message": text} for place, text in texts.items()}
        return {"custom_text": messages} if messages else {}

    def _click(self, control: Element) -> Looking[list[Element]]:
        seen = yield call("browser_click", ref=control.ref)
        if seen["error"]:  # The refs have gone stale.
            fresh = parse((yield call("browser_snapshot"))["browser"])
            for old in (each for each in self._page if each.ref):
                twins = (e for e in fresh if e.ref and (e.role, e.name) == (old.role, old.name))
                if twin := next(twins, None):
                    old.ref, twin.ref = twin.ref, ""
            seen = yield call("browser_click", ref=control.ref)
        return parse(seen["browser"])

    def _options(self, dropdown: Element) -> Looking[list[str]]:
        page = yield from self._click(dropdown)
        opened = the_one((each for each in page if each.ref == dropdown.ref), dropdown.name)
        return [option.name for option in opened.children]

    def _shipping(self) -> Looking[Json]:
        page: Json = {}
        if address := self._named("group", "address.shipping"):
            dropdown = next(each for each in address.children if each.role == "combobox")
            countries = [
                self._language.country(name) for name in (yield from self._options(dropdown))
            ]
            page["shipping_address_collection"] = {"allowed_countries": countries}
        for radio in (each for each in self._page if each.role == "radio"):
            name, price, *estimate = radio.name.split(_SEPARATOR)
            amount, currency = self._language.money(price)
            rate: Json = {"display_name": name, "type": "fixed_amount"}
            rate["fixed_amount"] = {"amount": amount, "currency": currency}
            if estimate:
                rate["delivery_estimate"] = self._language.estimate(estimate[0])
            page.setdefault("shipping_options", []).append({"shipping_rate_data": rate})
        return page

    def _custom_fields(self) -> Looking[Json]:
        group = self._named("group", "field.group")
        elements = group.children if group else []
        fields = []
        for control, after in zip(elements, [*elements[1:], None], strict=False):
            if not control.ref:
                continue
            optional = self._language.match("field.optional", control.name)
            label = optional["label"] if optional else control.name
            if control.role == "combobox":
                kind, settings = "dropdown", (yield from self._dropdown(control))
            else:
                hints = after.name.split(_SEPARATOR) if after and not after.role else []
                kind, settings = self._free_answer(control, hints)
            custom: Json = {"key": _key(label), "type": kind}
            custom["label"] = {"type": "custom", "custom": label}
            fields.append(
                custom
                | {k: v for k, v in {"optional": bool(optional), kind: settings}.items() if v}
            )
        return {"custom_fields": fields} if fields else {}

    def _dropdown(self, control: Element) -> Looking[Json]:
        prompt = self._words["field.choose"]
        labels = [label for label in (yield from self._options(control)) if label != prompt]
        options = [{"label": label, "value": _key(label)} for label in labels]
        default = {} if control.value == prompt else {"default_value": _key(control.value)}
        return {"options": options, **default}

    def _free_answer(self, control: Element, hints: list[str]) -> tuple[str, Json]:
        settings: Json = {"default_value": control.value} if control.value else {}
        for limit in ("minimum_length", "maximum_length"):
            if found := self._language.find(f"field.{limit}", hints):
                settings[limit] = int(found["count"])
        return "numeric" if self._words["field.numeric"] in hints else "text", settings

    def _order(self) -> Looking[Json]:
        listed = [each for each in self._page if each.role == "listitem"]
        coupon = self._language.find("discount.coupon", self._texts, then=" .+")
        code = self._language.find("discount.code", self._texts, then=" .+")
        names = [item.children[0].name for item in listed]
        names += [coupon["name"]] if coupon else [code["code"]] if code else []
        patterns = [word for name in names for word in ("-e", f"|{name}")]
        seen = yield call("bash", command=shlex.join(["grep", "-F", *patterns, CATALOG_FILE]))
        rows = [line.split("|") for line in seen["terminal"].splitlines() if "|" in line]

        page: Json = {}
        for item in listed:
            is_offer = any(
                e.role == "button" and e.name == self._words["item.add"] for e in item.children
            )
            read = yield from self._item(item, rows)
            page.setdefault("optional_items" if is_offer else "line_items", []).append(read)
        if coupon:
            ids = (
                row[0]
                for row in rows
                if row[1] == coupon["name"] and coupon["terms"] in self._terms(row)
            )
            page["discounts"] = [{"coupon": the_one(ids, coupon["name"])}]
        elif code:
            ids = (row[0] for row in rows if row[1] == code["code"])
            page["discounts"] = [{"promotion_code": the_one(ids, code["code"])}]
        return page

    def _terms(self, row: list[str]) -> list[str]:
        _, _, percent, amount, currency, months = row
        off = (int(amount), currency) if percent == "None" else float(percent)
        return self._language.discount_terms(off, None if months == "None" else int(months))

    def _item(self, item: Element, rows: list[list[str]]) -> Looking[Json]:
        heading, *rest = item.children
        parts = [part for each in rest for part in each.name.split(_SEPARATOR)]
        quantity = self._language.find("item.quantity", parts)
        unit_price = self._language.find("item.each", reversed(parts))
        if not quantity or not unit_price:
            raise Unreadable(f"{heading.name} shows no quantity or no price.")
        amount, currency = self._language.money(unit_price["amount"])
        has_description = not self._language.match("item.quantity", parts[0])
        description = parts[0] if has_description else None
        billed = self._language.find("item.billed", parts[has_description:])
        recurring = billed and self._language.interval(billed["interval"])

        read: Json = {"quantity": int(quantity["count"])}
        if any(row[1] == heading.name for row in rows):
            every = "{interval_count} {interval}".format(**recurring) if recurring else "once"
            shown = [heading.name, description, str(amount), currency, every]
            read["price"] = the_one((row[0] for row in rows if row[1:] == shown), str(shown))
        else:
            product = {"name": heading.name} | ({"description": description} if description else {})
            read["price_data"] = {
                "currency": currency,
                "unit_amount": amount,
                "product_data": product,
            }
            read["price_data"] |= {"recurring": recurring} if recurring else {}
        for button in rest:
            if button.ref and self._language.match("item.quantity", button.name):
                read["adjustable_quantity"] = yield from self._limits(heading.name, button)
        return read

    def _limits(self, item: str, button: Element) -> Looking[Json]:
        dialogs = (each for each in (yield from self._click(button)) if each.role == "dialog")
        dialog = the_one((each for each in dialogs if each.name == item), item)
        bounds = self._language.find("quantity.bounds", (each.name for each in dialog.children))
        if not bounds:
            raise Unreadable(f"{button.name} opens no limits.")
        return {"enabled": True, **{name: int(number) for name, number in bounds.items()}}


def _key(label: str) -> str:
    return re.sub(r"[^a-z0-9]", "", label.lower())
