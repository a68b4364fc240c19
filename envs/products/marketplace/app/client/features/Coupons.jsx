import { Action, Form, List } from "../ui.jsx";

export function CouponCodes({ choose }) {
  const read = ({ target }) =>
    choose({ coupons: target.value.split(/[\s,]+/).filter(Boolean) });
  return (
    <label>
      Sellers' coupons
      <input onBlur={read} />
    </label>
  );
}

export function Coupons() {
  const end = (coupon) =>
    coupon.active && (
      <Action label="End" path={`/api/seller/coupons/${coupon.id}/end`} />
    );
  return (
    <>
      <List
        path="/api/seller/coupons"
        columns="code percent amount:money uses active:yes"
        actions={end}
      />
      <Form
        label="Add coupon"
        path="/api/seller/coupons"
        fields={{
          code: "text",
          percent: "number",
          amount: "money",
          min_goods: "money",
          max_uses: "number",
        }}
      />
    </>
  );
}
