// A form with data-in-place is sent without leaving its page, so that no failure loses what it holds.

const KEPT = "Nothing that you typed is lost.";
const REPEAT_MILLISECONDS = 3000;

class Trouble extends Error {
  constructor(message, link = null) {
    super(message);
    this.link = link;
  }
}

async function pageOf(reply) {
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  showTimesInOwnZone(page);
  return page;
}

async function requireReadableFiles(form) {
  const input = form.querySelector("input[type=file]");
  const files = [...(input?.files ?? [])];
  for (const file of files) {
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      input.value = "";
      throw new Trouble(`${file.name} has changed or moved since you chose it. Choose the file again. ${KEPT}`);
    }
  }
  const limit = Number(input?.dataset.maxBytes);
  if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
    throw new Trouble(`The files are larger than the limit of ${limit.toLocaleString("en-GB")} bytes. Zip them, or send fewer. ${KEPT}`);
  }
}

function signedOut() {
  return new Trouble(`Your sign-in has ended. Sign in again, come back to this tab, and send the form again. ${KEPT}`, "/signin");
}

// The form's token goes with a sign-in, which may have ended or been replaced since the page came.
async function renewToken(form) {
  const reply = await fetch("/signin");
  const page = await pageOf(reply);
  if (!reply.ok) throw troubleWith(reply, page);
  const user = page.body.dataset.user;
  if (!user) throw signedOut();
  for (const field of document.querySelectorAll("[name=csrf]")) field.value = page.querySelector("[name=csrf]").value;
  if (user !== document.body.dataset.user) {
    document.body.dataset.user = user;
    throw new Trouble(`You are now signed in as ${user}. Send the form again to go on as ${user}.`);
  }
}

function troubleWith(reply, page) {
  const said = page.querySelector("main .lead")?.textContent;
  const fromProxy = reply.status === 413 ? "The site refused the upload as too large. Zip the files." : `The site answered with error ${reply.status}. Try again shortly.`;
  return new Trouble(`${said ?? fromProxy} ${KEPT}`);
}

// Resolves to true when the page is about to be left.
async function send(form, button) {
  await requireReadableFiles(form);
  await renewToken(form);
  const fields = new FormData(form);
  if (button?.name) fields.set(button.name, button.value);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const reply = await fetch(form.getAttribute("action"), { method: "POST", body });
  if (reply.redirected) {
    if (new URL(reply.url).pathname === "/signin") throw signedOut();
    location.assign(reply.url);
    return true;
  }
  const page = await pageOf(reply);
  if (!page.getElementById("report")) throw troubleWith(reply, page);
  for (const part of page.querySelectorAll("[data-renewed]")) document.getElementById(part.id)?.replaceWith(part);
  if (page.querySelector("details[open] #label_order")) form.querySelector("details").open = true;
  return false;
}

function showTrouble(error) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  const dropped = `The site could not be reached. Check your connection, and send the form again: it will count only once. ${KEPT}`;
  notice.append(error instanceof Trouble ? error.message : dropped);
  if (error.link) {
    notice.append(" ", Object.assign(document.createElement("a"), { href: error.link, target: "_blank", textContent: "Sign in in a new tab" }));
  }
  document.getElementById("report").replaceChildren(notice);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault(); // a double click
  form.ariaBusy = "true";
  const release = () => (form.ariaBusy = null);
  if (!("inPlace" in form.dataset)) return setTimeout(release, REPEAT_MILLISECONDS);
  event.preventDefault();
  document.getElementById("done")?.remove(); // it tells of the form before this one
  if (await send(form, event.submitter).catch(showTrouble)) return setTimeout(release, REPEAT_MILLISECONDS);
  release();
  document.getElementById("report").focus();
});

// Shows the form of another phase, with what was typed and chosen in this one.
async function switchPhase(address) {
  const reply = await fetch(address);
  const page = await pageOf(reply);
  if (new URL(reply.url).pathname === "/signin") throw signedOut();
  const [form, next] = [document, page].map((each) => each.querySelector("form[data-in-place]"));
  if (!next) throw troubleWith(reply, page);
  document.querySelector("main").replaceWith(page.querySelector("main"));
  for (const field of form.querySelectorAll("input:not([type=hidden]), textarea, select")) {
    const twin = next.elements[field.name];
    if (!twin) continue;
    if (field.type === "file") twin.files = field.files;
    else if (field.type !== "checkbox") twin.value = field.value;
    else if ("touched" in field.dataset) Object.assign(twin, { checked: field.checked }).dataset.touched = "";
  }
  if (form.querySelector("details[open]")) next.querySelector("details").open = true;
  history.replaceState(null, "", address);
  document.querySelector("[aria-label=Phase] [aria-current]").focus();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[aria-label=Phase] a");
  const form = document.querySelector("form[data-in-place]");
  if (!link || !form || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  switchPhase(link.href).catch(showTrouble).finally(() => (form.ariaBusy = null));
});

// A box that nobody has touched follows the phase's default.
document.addEventListener("change", (event) => (event.target.dataset.touched = ""));

// A report is about the files and the order that it was made for.
document.addEventListener("change", (event) => {
  if (!["file", "label_order"].includes(event.target.name)) return;
  for (const notice of document.querySelectorAll("#report > :not([data-lasting])")) notice.remove();
});
