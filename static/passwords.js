// Gives each password field a button that shows what was typed.

for (const input of document.querySelectorAll("input[type=password]")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "button small" });
  const show = (isShown) => {
    input.type = isShown ? "text" : "password";
    button.textContent = isShown ? "Hide" : "Show";
  };
  const row = Object.assign(document.createElement("div"), { className: "with-toggle" });
  input.replaceWith(row);
  row.append(input, button);
  Object.assign(input, { spellcheck: false, autocapitalize: "none" });
  button.setAttribute("aria-controls", input.id);
  button.addEventListener("click", () => show(input.type === "password"));
  // Or the browser would remember it as ordinary text.
  input.form.addEventListener("submit", () => show(false));
  show(false);
}
