package com.example.billing.webhooks;

import com.stripe.exception.StripeException;
import com.stripe.model.Event;
import com.stripe.model.StripeObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hands each event to the features that asked for its type, in the order in which they asked. */
public final class EventBus {
  /** It throws to have Stripe send the event again. */
  @FunctionalInterface
  public interface Listener {
    void accept(Event event) throws StripeException;
  }

  /** For a listener that needs only the event's object. */
  @FunctionalInterface
  public interface ObjectListener<T> {
    void accept(T object) throws StripeException;
  }

  private final Map<String, List<Listener>> listeners = new HashMap<>();

  public void on(String type, Listener listener) {
    listeners.computeIfAbsent(type, unused -> new ArrayList<>()).add(listener);
  }

  public <T extends StripeObject> void on(String type, Class<T> model, ObjectListener<T> listener) {
    on(
        type,
        event -> {
          Optional<T> object = Events.objectOf(event, model);
          if (object.isPresent()) {
            listener.accept(object.get());
          }
        });
  }

  boolean wants(Event event) {
    return listeners.containsKey(event.getType());
  }

  void publish(Event event) throws StripeException {
    for (Listener listener : listeners.get(event.getType())) {
      listener.accept(event);
    }
  }
}
