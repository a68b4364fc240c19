import { useState } from "react";
import { call, useData } from "./api.js";
import { Form } from "./ui.jsx";

export function SignIn({ selling }) {
  const [sent, setSent] = useState(false);
  const askForLink = (body) =>
    call("POST", "/api/sign-in", body).then(() => setSent(true));
  return (
    <>
      <h1>Sign in</h1>
      <section>
        {location.search === "?expired" && (
          <p role="alert">That link has been used or is too old.</p>
        )}
        {sent ? (
          <p>If we know that address, a link is on its way.</p>
        ) : (
          <Form
            label="Email me a link"
            fields={{ email: "text" }}
            send={askForLink}
          />
        )}
      </section>
      <section>
        <h2>{selling ? "Open a shop" : "New here?"}</h2>
        {selling ? (
          <Form
            label="Sign up"
            path="/api/sellers"
            fields={{ email: "text", name: "text" }}
          />
        ) : (
          <Form
            label="Sign up"
            path="/api/buyers"
            fields={{ email: "text", name: "text", country: "text" }}
          />
        )}
      </section>
    </>
  );
}

export function Gate({ path, children }) {
  const { data, error } = useData(path);
  if (error) return <SignIn selling={path === "/api/seller"} />;
  return data ? children : null;
}
