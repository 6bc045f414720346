// What a long or wide board needs: its header and the chosen column in sight, and ticks that last.

function keepHeaderInView(frame) {
  const header = frame.querySelector("thead");
  function place() {
    // Inside a frame that scrolls sideways, the browser cannot stick it to the window.
    const fits = frame.querySelector("table").offsetWidth <= frame.clientWidth;
    frame.classList.toggle("fits", fits);
    const { top, height } = frame.getBoundingClientRect();
    const offset = Math.min(Math.max(0, -top), height - 2 * header.offsetHeight);
    header.style.transform = fits || offset <= 0 ? "" : `translateY(${offset}px)`;
  }
  for (const event of ["scroll", "resize"]) addEventListener(event, place, { passive: true });
  place();
}

function scrollSidewaysTo(element, frame) {
  const beyond = element.getBoundingClientRect().right - frame.getBoundingClientRect().right;
  if (beyond > 0) frame.scrollLeft += beyond + 8;
}

function keepTicks(form) {
  const key = `ticked ${form.dataset.board}`;
  const ticked = new Set(JSON.parse(sessionStorage.getItem(key) ?? "[]"));
  const boxes = [...document.querySelectorAll("input[form=compare]")];
  const elsewhere = form.querySelector(".elsewhere");
  function show() {
    sessionStorage.setItem(key, JSON.stringify([...ticked]));
    for (const box of boxes) box.checked = ticked.has(box.value);
    const others = [...ticked].filter((id) => !boxes.some((box) => box.value === id));
    elsewhere.replaceChildren(...others.map((value) => Object.assign(document.createElement("input"), { type: "hidden", name: "entry", value })));
    form.querySelector("output").textContent = ticked.size ? `${ticked.size} ticked` : "";
    form.classList.toggle("in-use", ticked.size > 0);
  }
  for (const box of boxes) {
    box.addEventListener("change", () => {
      ticked[box.checked ? "add" : "delete"](box.value);
      show();
    });
  }
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    ticked.clear();
    show();
  });
  show();
}

const boardFrame = document.querySelector("table.board").parentElement;
keepHeaderInView(boardFrame);
for (const column of boardFrame.querySelectorAll("[aria-sort]")) scrollSidewaysTo(column, boardFrame);
for (const form of document.querySelectorAll("#compare")) keepTicks(form);
