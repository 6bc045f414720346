// The scripts are conveniences only: every page works without them.

function showTimesInOwnZone(root) {
  const day = { day: "numeric", month: "short", year: "numeric" };
  const hour = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const clock = { ...day, ...hour, timeZoneName: "short" };
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.title = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", "clock" in time.dataset ? clock : day);
  }
  for (const tick of root.querySelectorAll("text[data-at]")) {
    tick.textContent = new Date(1000 * tick.dataset.at).toLocaleString("en-GB", { day: "numeric", month: "short", ...hour });
  }
}

showTimesInOwnZone(document);
