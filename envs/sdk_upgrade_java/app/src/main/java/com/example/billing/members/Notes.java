package com.example.billing.members;

import com.example.billing.App;
import com.example.billing.http.HttpError;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.google.gson.JsonElement;
import java.util.List;

/** What our staff write down about a member's billing. Stripe never sees it. */
public final class Notes {
  private static final String KIND = "note";
  private static final int MAX_LENGTH = 2000;

  private final App app;

  private Notes(App app) {
    this.app = app;
  }

  public static void install(App app) {
    Notes notes = new Notes(app);
    app.router().get("/members/{id}/notes", notes::list);
    app.router().post("/members/{id}/notes", notes::add);
  }

  private Response list(Request request) {
    List<JsonElement> notes = app.journal().entries(KIND, app.customerOf(request));
    return Response.ok(Json.object().with("entries", notes));
  }

  private Response add(Request request) {
    String customer = app.customerOf(request);
    String text = request.text("text");
    if (text.length() > MAX_LENGTH) {
      throw HttpError.badRequest("invalid_text");
    }
    Json note = Json.object().with("text", text);
    app.journal().add(KIND, customer, note);
    return Response.created(note);
  }
}
