"""Gives the parcels that are still held the earnings that the handbook gives them."""

import time

from replay import DB, replayed_orders

with DB:
    for order in replayed_orders():
        for parcel in order["parcels"]:
            stored = DB.execute("SELECT * FROM parcels WHERE id = ?", [parcel["id"]]).fetchone()
            more = parcel["earnings"] - stored["earnings"]
            if more and stored["status"] != "cancelled" and not stored["released_at"]:
                DB.execute(
                    "UPDATE parcels SET earnings = :earnings, parcel_fee = :parcel_fee "
                    "WHERE id = :id",
                    parcel,
                )
                DB.executemany(
                    "UPDATE lines SET commission = :commission, seller_discount = :seller_discount,"
                    " company_discount = :company_discount WHERE id = :id",
                    parcel["lines"],
                )
                DB.execute(
                    "INSERT INTO entries (seller_id, kind, reference, amount, created_at) "
                    "VALUES (?, 'sale', ?, ?, ?)",
                    [parcel["seller_id"], parcel["id"], more, int(time.time())],
                )
