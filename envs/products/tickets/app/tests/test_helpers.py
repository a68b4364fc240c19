from boxoffice import clock, codes, money
from boxoffice.imports import parsing
from boxoffice.pages import barcodes


def test_amounts_are_written_in_whole_units():
    assert money.units(4150) == "41.50"
    assert money.units(5) == "0.05"


def test_a_rate_of_an_amount():
    assert money.bps_of(20_000, 725) == 1450


def test_times_are_spoken_in_utc():
    assert clock.spoken(1_930_159_800) == "Sat 1 Mar 2031, 19:30 UTC"


def test_a_code_is_grouped_for_reading():
    assert codes.grouped("ABCD2345EFGH") == "ABCD-2345-EFGH"


def test_a_barcode_has_five_bars_a_character():
    assert len(barcodes.bars("AB23")) == 5 * len("*AB23*")


def test_a_promoters_file_is_read():
    (sale,) = parsing.parse("ref,email,name,tier,quantity,price\nA1,a@example.com,A,Stalls,2,41.00")
    assert (sale.ref, sale.quantity, sale.price) == ("A1", 2, 4100)
