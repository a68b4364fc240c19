"""Filters and tags that every template has."""

from datetime import date

from django import template
from django.utils.html import format_html

from billing import plans, tax
from core import money as amounts

register = template.Library()

_TONES = {
    "good": ("active", "paid", "trialing", "won", "rewarded", "delivered"),
    "warn": ("past_due", "open", "waiting", "ordered"),
    "bad": ("suspended", "uncollectible", "lost", "reversed"),
}


@register.filter
def money(amount: int | None) -> str:
    return "" if amount in (None, "") else amounts.display(amount)


@register.filter
def major(amount: int | None) -> str:
    return "" if amount in (None, "") else amounts.major(amount)


@register.filter
def count(number: int) -> str:
    return f"{number:,}"


@register.filter
def day(value: date | str | None) -> str:
    if not value:
        return "–"
    moment = date.fromisoformat(value) if isinstance(value, str) else value
    return f"{moment.day} {moment:%b %Y}"


@register.filter
def rate(hundredths: int) -> str:
    return tax.as_percent(hundredths)


@register.filter
def plan_name(code: str) -> str:
    return plans.get(code).name


@register.filter
def words(code: str) -> str:
    return code.replace("_", " ").capitalize()


@register.filter
def badge(status: str) -> str:
    tone = next((tone for tone, statuses in _TONES.items() if status in statuses), "")
    text = "Written off" if status == "uncollectible" else words(status)
    return format_html('<span class="badge {}">{}</span>', tone, text)


@register.simple_tag(takes_context=True)
def tab(context: template.Context, url: str, text: str) -> str:
    current = "page" if context["here"] == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, text)
