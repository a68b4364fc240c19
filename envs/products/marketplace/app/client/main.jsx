import { useCallback, useState } from "react";
import { createRoot } from "react-dom/client";
import { Account } from "./Account.jsx";
import { call, Changes, site } from "./api.js";
import { Cart } from "./Cart.jsx";
import { Seller } from "./Seller.jsx";
import { Shop } from "./Shop.jsx";
import { Gate, SignIn } from "./SignIn.jsx";
import { Staff } from "./Staff.jsx";
import "./style.css";

const PAGES = {
  "": <Shop />,
  cart: (
    <Gate path="/api/me">
      <Cart />
    </Gate>
  ),
  account: (
    <Gate path="/api/me">
      <Account />
    </Gate>
  ),
  seller: (
    <Gate path="/api/seller">
      <Seller />
    </Gate>
  ),
  staff: <Staff />,
  "sign-in": <SignIn />,
};

function App() {
  const [version, setVersion] = useState(0);
  const changed = useCallback(() => setVersion((count) => count + 1), []);
  return (
    <Changes value={{ version, changed }}>
      <header>
        <a className="brand" href="/">
          {site.name}
        </a>
        <nav>
          <a href="/cart">Cart</a>
          <a href="/account">Account</a>
          <a href="/seller">Sell</a>
        </nav>
      </header>
      <main>{PAGES[location.pathname.split("/")[1]]}</main>
    </Changes>
  );
}

call("GET", "/api/site").then((answer) => {
  Object.assign(site, answer);
  document.title = site.name;
  createRoot(document.getElementById("root")).render(<App />);
});
