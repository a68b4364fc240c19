package com.example.billing;

import com.example.billing.catalog.CouponTerms;
import com.example.billing.catalog.Prices;
import com.example.billing.catalog.Promotions; // <feature promotion/>
import com.example.billing.invoices.Archive; // <feature archive/>
import com.example.billing.invoices.Credits; // <feature credits/>
import com.example.billing.invoices.Exports; // <feature export/>
import com.example.billing.invoices.Extras; // <feature extra/>
import com.example.billing.invoices.Forecasts; // <feature upcoming/>
import com.example.billing.invoices.InvoiceList;
import com.example.billing.invoices.LateFees; // <feature late_fee/>
import com.example.billing.invoices.Reversals; // <feature reversal/>
import com.example.billing.invoices.Settlements; // <feature invoice_payment/>
import com.example.billing.invoices.Tabs; // <feature tab/>
import com.example.billing.members.Addresses;
import com.example.billing.members.Balances;
import com.example.billing.members.Cards;
import com.example.billing.members.Contacts;
import com.example.billing.members.Notes;
import com.example.billing.payments.ChargeRefunds; // <feature refunds/>
import com.example.billing.payments.Checkouts; // <feature session/>
import com.example.billing.payments.Deposits; // <feature deposit/>
import com.example.billing.payments.PartialRefunds;
import com.example.billing.payments.PaymentStatus;
import com.example.billing.payments.RefundNotices; // <feature notices/>
import com.example.billing.payments.Sales; // <feature sale/>
import com.example.billing.subscriptions.Allowances; // <feature allowance/>
import com.example.billing.subscriptions.Closings; // <feature closing/>
import com.example.billing.subscriptions.Concessions; // <feature coupon/>
import com.example.billing.subscriptions.Discounts; // <feature discount/>
import com.example.billing.subscriptions.Offers; // <feature offers/>
import com.example.billing.subscriptions.Pauses;
import com.example.billing.subscriptions.Periods; // <feature period/>
import com.example.billing.subscriptions.SignUps; // <feature subscribe/>
import com.example.billing.subscriptions.Standing;
import com.example.billing.subscriptions.Timelines; // <feature timeline/>
import com.example.billing.webhooks.WebhookRoute;

/** Everything that the service does. Each feature adds its own routes and listeners. */
final class Features {
  private Features() {}

  static void install(App app) {
    Health.install(app);
    WebhookRoute.install(app);

    Addresses.install(app);
    Balances.install(app);
    Cards.install(app);
    Contacts.install(app);
    Notes.install(app);

    CouponTerms.install(app);
    Prices.install(app);
    Promotions.install(app); // <feature promotion/>

    Allowances.install(app); // <feature allowance/>
    Closings.install(app); // <feature closing/>
    Concessions.install(app); // <feature coupon/>
    Discounts.install(app); // <feature discount/>
    Offers.install(app); // <feature offers/>
    Pauses.install(app);
    Periods.install(app); // <feature period/>
    SignUps.install(app); // <feature subscribe/>
    Standing.install(app);
    Timelines.install(app); // <feature timeline/>

    Archive.install(app); // <feature archive/>
    Credits.install(app); // <feature credits/>
    Exports.install(app); // <feature export/>
    Extras.install(app); // <feature extra/>
    Forecasts.install(app); // <feature upcoming/>
    InvoiceList.install(app);
    LateFees.install(app); // <feature late_fee/>
    Reversals.install(app); // <feature reversal/>
    Settlements.install(app); // <feature invoice_payment/>
    Tabs.install(app); // <feature tab/>

    ChargeRefunds.install(app); // <feature refunds/>
    Checkouts.install(app); // <feature session/>
    Deposits.install(app); // <feature deposit/>
    PartialRefunds.install(app);
    PaymentStatus.install(app);
    RefundNotices.install(app); // <feature notices/>
    Sales.install(app); // <feature sale/>
  }
}
