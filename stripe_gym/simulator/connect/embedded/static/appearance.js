// Each appearance variable becomes the CSS custom property of the same name.

const combine = (heads, tails) => heads.flatMap((head) => tails.map((tail) => head + tail));
const isColor = (value) => /^(#|rgba?\(|hsla?\()/i.test(value) && fits("color")(value);
const fits = (property) => (value) => !/var\(/i.test(value) && CSS.supports(property, value);
const pixels = (least, most) => (value) =>
  /^(0|\d+(\.\d+)?px)$/.test(value) && parseFloat(value) >= least && parseFloat(value) <= most;
const fontSize = (most) => (value) => pixels(1, most)(value) || /^\d*\.?\d+r?em$/.test(value);

const ACTIONS = ["actionPrimary", "actionSecondary"];
const BODIES = ["bodyMd", "bodySm"];
const TITLES = [
  ...combine(["heading"], ["Xl", "Lg", "Md", "Sm", "Xs"]),
  ...["labelMd", "labelSm", "buttonLabel", "badgeLabel"],
];
const SURFACES = [
  ...combine(["button"], ["Primary", "Secondary", "Danger"]),
  ...combine(["badge"], ["Neutral", "Success", "Warning", "Danger"]),
];
const COLORS = [
  ...combine(["color"], ["Primary", "Background", "Text", "SecondaryText", "Danger", "Border"]),
  ...combine(SURFACES, ["ColorBackground", "ColorBorder", "ColorText"]),
  ...combine(ACTIONS, ["ColorText", "TextDecorationColor"]),
  ...combine(["form"], ["BackgroundColor", "HighlightColorBorder", "AccentColor"]),
  ...["formPlaceholderTextColor", "offsetBackgroundColor", "overlayBackdropColor"],
];
const PADDINGS = combine(["button", "badge", "inputField"], ["PaddingX", "PaddingY"]);
const RADII = ["borderRadius", ...combine(["form", "badge", "overlay"], ["BorderRadius"])];
const RULES = [
  [COLORS, isColor, "a hex, RGB or HSL color"],
  [RADII, pixels(0, 24), "from 0px to 24px"],
  [[...PADDINGS, "tableRowPaddingY", "buttonBorderRadius"], pixels(0, Infinity), "in pixels"],
  [["spacingUnit"], pixels(8, 20), "from 8px to 20px"],
  [["fontSizeBase"], fontSize(40), "from 1px to 40px, or in em or rem"],
  [combine([...BODIES, ...TITLES], ["FontSize"]), fontSize(200), "in px, em or rem"],
  [combine([...BODIES, ...TITLES], ["FontWeight"]), fits("font-weight"), "a font weight"],
  [combine([...ACTIONS, ...TITLES], ["TextTransform"]), fits("text-transform"), "a text transform"],
  ...["Line", "Style", "Thickness"].map((part) => [
    combine(ACTIONS, [`TextDecoration${part}`]),
    fits(`text-decoration-${part.toLowerCase()}`),
    `a text decoration ${part.toLowerCase()}`,
  ]),
  [["fontFamily"], fits("font-family"), "a font family"],
  [["overlayZIndex"], fits("z-index"), "a number"],
];

function complain(message) {
  console.error(`[Stripe Connect] ${message}`);
}

// Replaces the earlier appearance, and returns what is now in force.
function applyAppearance(appearance, inheritedFont) {
  const { variables, overlays = "dialog", ...unknown } = appearance ?? {};
  for (const name in unknown) {
    complain(`\`appearance\` takes \`variables\` and \`overlays\`, not \`${name}\`.`);
  }
  const isOverlay = ["dialog", "drawer"].includes(overlays);
  if (!isOverlay) complain("`appearance.overlays` must be dialog or drawer.");

  const { style } = document.documentElement;
  const applied = {};
  style.cssText = "";
  style.setProperty("--fontFamily", inheritedFont);
  for (const [name, given] of Object.entries(variables ?? {})) {
    const [, isValid, wanted] = RULES.find(([names]) => names.includes(name)) ?? [];
    const value = String(given).trim();
    if (!isValid) complain(`There is no appearance variable \`${name}\`.`);
    else if (!isValid(value)) complain(`\`${name}\` must be ${wanted}, not "${value}".`);
    else style.setProperty(`--${name}`, (applied[name] = value));
  }
  return { variables: applied, overlays: isOverlay ? overlays : "dialog" };
}
