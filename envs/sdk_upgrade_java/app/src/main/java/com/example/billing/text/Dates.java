package com.example.billing.text;

import java.time.Instant;
import java.time.ZoneOffset;

/** Stripe's times, as our clients want them. */
public final class Dates {
  private Dates() {}

  /** Like {@code 2027-03-01T09:30:00Z}. No time gives null. */
  public static String instant(Long seconds) {
    return seconds == null ? null : Instant.ofEpochSecond(seconds).toString();
  }

  /** The day in UTC, like {@code 2027-03-01}. No time gives null. */
  public static String day(Long seconds) {
    if (seconds == null) {
      return null;
    }
    return Instant.ofEpochSecond(seconds).atOffset(ZoneOffset.UTC).toLocalDate().toString();
  }
}
