package com.example.billing.members;

import com.example.billing.db.Row;

/** Someone who pays us, and their customer in Stripe. */
public record Member(long id, String name, String customerId) {
  static Member of(Row row) {
    return new Member(row.number("id"), row.text("name"), row.text("stripe_customer"));
  }
}
