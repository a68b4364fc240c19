// Runs in the platform's page. Each component is a custom element around a frame of our origin.
(() => {
  "use strict";

  const ROOT = new URL(".", document.currentScript.src);
  const COMPONENTS = `account-management account-onboarding balance-report balances disputes-list
    documents financial-account financial-account-transactions instant-payouts-promotion
    issuing-card issuing-cards-list notification-banner payment-details payment-disputes
    payment-method-settings payments payout-details payout-reconciliation-report payouts
    payouts-list reporting-chart tax-registrations tax-settings terminal-hardware-orders
    terminal-hardware-shop`.split(/\s+/);
  // All but the first three belong to components that only say that they are not modelled.
  const SETTERS = `DefaultFilters OnLoadError OnLoaderStart CardSwitching CollectionOptions
    DefaultCard DisplayCountries DisplayHeadOfficeCountries FetchEphemeralKey FinancialAccount
    FullTermsOfServiceUrl Height HideProductTaxCodeSelector IntervalEnd IntervalStart IntervalType
    IssuingProgram OnAfterTaxRegistrationAdded OnAfterTaxRegistrationExpired OnCheckoutFinished
    OnClose OnDisputesLoaded OnExit OnInstantPayoutCreated OnInstantPayoutsPromotionLoaded
    OnNotificationsChange OnReportAvailabilityLoaded OnSectionOpen OnStepChange
    OnTaxSettingsUpdated Payment PaymentMethodConfiguration Payout PrivacyPolicyUrl
    RecipientTermsOfServiceUrl ReportName ShowSpendControls
    SkipTermsOfServiceCollection`.split(/\s+/);
  const UPDATABLE = ["appearance", "displayOptions", "locale"];

  const failure = (type, message) => ({ error: { type, message } });

  async function post(path, body) {
    try {
      const response = await fetch(new URL(path, ROOT), {
        method: "POST",
        body: new URLSearchParams(body),
      });
      return await response.json();
    } catch {
      return failure("api_connection_error", "Could not reach Stripe.");
    }
  }

  // One session, shared by the components of an instance.
  class Connector {
    elements = new Set();
    options = {};
    #key;
    #fetchClientSecret;
    #firstSecret;
    #claim = null; // A promise of `{token}` or `{error}`.

    constructor({ publishableKey, fetchClientSecret, metaOptions }) {
      this.#key = publishableKey;
      this.#fetchClientSecret = fetchClientSecret;
      const eager = metaOptions?.eagerClientSecretPromise;
      const hasAsked = "eagerClientSecretPromise" in (metaOptions ?? {});
      this.#firstSecret = this.#secretFrom(hasAsked ? () => eager : fetchClientSecret);
    }

    async session() {
      this.#claim ??= this.#claimWith(this.#firstSecret).then((first) =>
        first.expired ? this.#claimAfresh() : first,
      );
      const claim = this.#claim;
      const result = await claim;
      return claim === this.#claim ? { key: this.#key, ...result } : this.session();
    }

    // Several frames can report one expired token, and only the first renews it.
    async renew(token) {
      const claim = this.#claim;
      if ((await claim).token !== token || claim !== this.#claim) return;
      this.#claim = this.#claimAfresh();
      this.#tellElements();
    }

    update(options) {
      for (const name of UPDATABLE) {
        if (options?.[name] !== undefined) this.options[name] = options[name];
      }
      this.#tellElements();
    }

    async logout() {
      const claim = this.#claim;
      this.#claim = Promise.resolve(failure("authentication_error", "This session has ended."));
      this.#tellElements();
      const token = (await claim)?.token;
      if (token) await post("logout", { key: this.#key, token });
    }

    #tellElements() {
      for (const element of this.elements) element.sync();
    }

    #claimAfresh() {
      return this.#claimWith(this.#secretFrom(this.#fetchClientSecret));
    }

    async #claimWith(promised) {
      const { secret, error } = await promised;
      return error ? { error } : post("claim", { key: this.#key, secret });
    }

    async #secretFrom(source) {
      let problem;
      try {
        const secret = await source();
        if (typeof secret === "string" && secret) return { secret };
        problem = `must resolve to a client secret, but gave ${secret ? typeof secret : "nothing"}.`;
      } catch (error) {
        problem = `failed: ${error?.message ?? error}`;
      }
      return failure("account_session_create_error", `\`fetchClientSecret\` ${problem}`);
    }
  }

  class ConnectElement extends HTMLElement {
    #connector = null;
    #frame = null;
    #isLoaded = false;
    #settings = {};

    static {
      for (const name of SETTERS) {
        this.prototype[`set${name}`] = this.prototype[`set${name}InternalOnly`] = function (value) {
          this.#settings[name] = value;
          if (name === "DefaultFilters") this.sync();
        };
      }
    }

    setConnector(connector) {
      this.#connector?.elements.delete(this);
      this.#connector = connector;
      this.connectedCallback();
    }

    connectedCallback() {
      if (!this.isConnected || !this.#connector) return;
      this.#connector.elements.add(this);
      addEventListener("message", this.#hear);
      this.#frame ??= this.#newFrame();
      this.#connector.session(); // Claims it while the frame loads.
      this.sync();
    }

    disconnectedCallback() {
      this.#connector?.elements.delete(this);
      removeEventListener("message", this.#hear);
      this.#isLoaded = false;
    }

    // Gives the frame all that it needs. It works out for itself what has changed.
    async sync() {
      if (!this.#isLoaded) return;
      const session = await this.#connector.session();
      if (!this.#isLoaded) return;
      const message = {
        ...this.#connector.options,
        session,
        filters: this.#settings.DefaultFilters ?? {},
        inheritedFont: getComputedStyle(this).fontFamily,
      };
      this.#frame.contentWindow.postMessage(JSON.stringify(message), ROOT.origin);
    }

    #newFrame() {
      const component = this.localName.replace("stripe-connect-", "");
      const frame = document.createElement("iframe");
      frame.src = new URL(`components/${component}`, ROOT);
      frame.title = `Stripe ${component.replaceAll("-", " ")}`;
      frame.style.cssText = "display: block; width: 100%; height: 80px; border: 0";
      frame.addEventListener("load", () => {
        this.#isLoaded = true;
        this.sync();
        this.#settings.OnLoaderStart?.({ elementTagName: this.localName });
      });
      this.style.display ||= "block";
      this.style.width ||= "100%";
      return this.appendChild(frame);
    }

    #hear = ({ source, origin, data }) => {
      if (source !== this.#frame.contentWindow || origin !== ROOT.origin) return;
      if (data.height) this.#frame.style.height = `${data.height}px`;
      if (data.expired) this.#connector.renew(data.expired);
      if (data.error) {
        console.error(`[Stripe Connect] ${data.error.type}: ${data.error.message}`);
        this.#settings.OnLoadError?.({ elementTagName: this.localName, error: data.error });
      }
    };
  }

  function init(params) {
    if (typeof params?.publishableKey !== "string" || !params.publishableKey) {
      throw new Error("Connect.js needs your publishable key as a string, in `publishableKey`.");
    }
    if (typeof params.fetchClientSecret !== "function") {
      throw new Error("Connect.js needs a function in `fetchClientSecret`.");
    }
    if (params.fonts?.length) {
      console.warn("Stripe loads `fonts`, but this simulator does not model it.");
    }
    const connector = new Connector(params);
    connector.update(params);
    return {
      connect: connector,
      create(name) {
        if (!COMPONENTS.includes(name)) throw new Error(`There is no component named ${name}.`);
        const element = document.createElement(`stripe-connect-${name}`);
        element.setConnector(connector);
        return element;
      },
      update: (options) => connector.update(options),
      logout: () => connector.logout(),
    };
  }

  if (customElements.get("stripe-connect-payments")) return; // The script was included twice.
  for (const name of COMPONENTS) {
    customElements.define(`stripe-connect-${name}`, class extends ConnectElement {});
  }
  window.StripeConnect = Object.assign(window.StripeConnect ?? {}, { init });
  window.StripeConnect.onLoad?.();
})();
