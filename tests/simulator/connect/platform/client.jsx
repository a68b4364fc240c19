// A platform's page, which the tests steer through `window`.
import { loadConnectAndInitialize } from "@stripe/connect-js";
import * as components from "@stripe/react-connect-js";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

const root = createRoot(document.querySelector("main"));
const hear = (event) => heard.push(event);
window.heard = [];

// Each call of `fetchClientSecret` takes the next of `secrets`.
window.start = ({ secrets, ...options }) => {
  window.secrets = secrets;
  const fetchClientSecret = async () => window.secrets.shift();
  window.instance = loadConnectAndInitialize({ fetchClientSecret, ...options });
};

window.render = (names, props) =>
  root.render(
    <StrictMode>
      <components.ConnectComponentsProvider connectInstance={instance}>
        {names.map((name) => {
          const Component = components[name];
          return <Component key={name} onLoadError={hear} onLoaderStart={hear} {...props} />;
        })}
      </components.ConnectComponentsProvider>
    </StrictMode>,
  );

window.append = (name) => {
  const element = instance.create(name);
  element.setOnLoadError(hear);
  document.body.append(element);
};
