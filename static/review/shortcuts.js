// Single-key shortcuts. An element with `data-key` is clicked by its key; other keys go in `actions`.

export const actions = new Map();

const SETTING = "artionym.shortcuts";
const toggle = document.getElementById("shortcuts");
if (toggle) {
  toggle.checked = localStorage.getItem(SETTING) !== "off";
  toggle.addEventListener("change", () => localStorage.setItem(SETTING, toggle.checked ? "on" : "off"));
}

export function isTextField(element) {
  return element.matches("input[type=text], textarea");
}

function keyName(event) {
  const digit = /^Digit(\d)$/.exec(event.code); // on French keyboards the digits need Shift
  if (digit) return digit[1];
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  return event.shiftKey ? `Shift+${key}` : key;
}

document.addEventListener("keydown", (event) => {
  if (localStorage.getItem(SETTING) === "off" || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTextField(event.target) || document.querySelector("dialog[open]")) return;
  const key = keyName(event);
  if (key.startsWith("Arrow") && event.target.matches("input[type=radio]")) return;
  const element = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!element && !actions.has(key)) return;
  event.preventDefault();
  if (!element) actions.get(key)();
  else if (!event.repeat) element.click();
});
