"""Invented businesses. The splits have none in common."""

from typing import NamedTuple


class Business(NamedTuple):
    name: str
    trade: str
    member: str  # What it calls a customer.
    country: str
    currency: str
    plans: tuple[str, ...]
    extras: tuple[str, ...]


# fmt: off
BUSINESSES = {
    "train": (
        Business("Pebblewick Climbing", "a climbing gym", "climber", "US", "usd",
                 ("Off-peak pass", "Full pass", "Locker"), ("Shoe hire", "Belay course")),
        Business("Quillmoor Press", "a magazine", "reader", "GB", "gbp",
                 ("Digital edition", "Print edition", "Archive"), ("Back issue", "Binder")),
        Business("Tumbleleaf Desks", "a shared office", "tenant", "DE", "eur",
                 ("Hot desk", "Fixed desk", "Mailbox"), ("Meeting room", "Day guest")),
        Business("Larkspindle Music", "a music school", "student", "CA", "cad",
                 ("Group lessons", "Solo lessons", "Practice room"), ("Exam entry", "Scores")),
        Business("Mossbyte Hosting", "a web host", "client", "US", "usd",
                 ("Small server", "Large server", "Backups"), ("Migration", "Restore")),
        Business("Wobblepaw Kennels", "a day care for dogs", "owner", "AU", "aud",
                 ("Weekday care", "Daily care", "Pick-up"), ("Grooming", "Overnight stay")),
        Business("Cinderkiln Pottery", "a pottery studio", "potter", "IE", "eur",
                 ("Evening bench", "Open studio", "Shelf"), ("Firing", "Bag of clay")),
        Business("Fernhollow Boxes", "a vegetable box scheme", "household", "GB", "gbp",
                 ("Small box", "Family box", "Eggs"), ("Hamper", "Preserves")),
    ),
    "test": (
        Business("Gullwhistle Moorings", "a marina", "skipper", "NZ", "nzd",
                 ("Swing mooring", "Pontoon berth", "Shore power"), ("Lift-out", "Hull wash")),
        Business("Inkthistle Languages", "a language school", "learner", "FR", "eur",
                 ("Evening class", "Intensive class", "Tutor"), ("Workbook", "Mock exam")),
        Business("Sprocketvale Cycles", "a bicycle lease", "rider", "NL", "eur",
                 ("City bike", "Cargo bike", "Theft cover"), ("Child seat", "Spare key")),
        Business("Owlbarrow Storage", "a self-storage firm", "renter", "US", "usd",
                 ("Small unit", "Large unit", "Insurance"), ("Padlock", "Van hire")),
    ),
}
# fmt: on
