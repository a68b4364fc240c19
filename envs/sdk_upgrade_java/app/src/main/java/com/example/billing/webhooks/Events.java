package com.example.billing.webhooks;

import com.stripe.model.Event;
import com.stripe.model.StripeObject;
import java.util.Map;
import java.util.Optional;

/** Reads the parts of an event. */
public final class Events {
  private Events() {}

  public static <T extends StripeObject> Optional<T> objectOf(Event event, Class<T> model) {
    return event.getDataObjectDeserializer().getObject().filter(model::isInstance).map(model::cast);
  }

  /** Whether an update changed this field of its object. */
  public static boolean changed(Event event, String field) {
    Map<String, Object> before = event.getData().getPreviousAttributes();
    return before != null && before.containsKey(field);
  }
}
