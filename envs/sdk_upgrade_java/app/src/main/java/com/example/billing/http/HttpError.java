package com.example.billing.http;

/** Ends a request with a status, and a code that our other programs switch on. */
public final class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  public HttpError(int status, String code) {
    super(code, null, false, false);
    this.status = status;
  }

  public static HttpError badRequest(String code) {
    return new HttpError(400, code);
  }

  public static HttpError notFound(String code) {
    return new HttpError(404, code);
  }

  public Response response() {
    return Response.error(status, getMessage());
  }
}
