package com.example.billing.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Set;

/** An amount in a currency's smallest unit. */
public record Money(long amount, String currency) {
  private static final Set<String> WITHOUT_DECIMALS =
      Set.of(
          "bif", "clp", "djf", "gnf", "jpy", "kmf", "krw", "mga", "pyg", "rwf", "vnd", "vuv", "xaf",
          "xof", "xpf");

  /** Like {@code 12.50 EUR}, or {@code 1250 JPY}. */
  public String label() {
    int decimals = WITHOUT_DECIMALS.contains(currency) ? 0 : 2;
    String digits = BigDecimal.valueOf(amount, decimals).toPlainString();
    return digits + " " + currency.toUpperCase(Locale.ROOT);
  }
}
