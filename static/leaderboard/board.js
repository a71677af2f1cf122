// A board works without this. It keeps ticked rows across a sort, and brings the sorted column into view.

const TICKED = "memboard-ticked";
const boxes = [...document.querySelectorAll('input[name="r"]')];
const compare = document.getElementById("compare");

// A ticked row that the new order has moved to another page stays chosen.
function tick(id) {
  const box = boxes.find((each) => each.value === id);
  if (box) box.checked = true;
  else compare.append(Object.assign(document.createElement("input"), { type: "hidden", name: "r", value: id }));
}

try {
  JSON.parse(sessionStorage.getItem(TICKED))?.forEach(tick);
  sessionStorage.removeItem(TICKED);
  for (const link of document.querySelectorAll("[data-sort]")) {
    link.addEventListener("click", () => sessionStorage.setItem(TICKED, JSON.stringify(new FormData(compare).getAll("r"))));
  }
} catch {} // storage can be switched off

for (const heading of document.querySelectorAll('th.num[aria-sort$="ending"]')) {
  const frame = heading.closest(".scroll");
  frame.scrollLeft = heading.offsetLeft + heading.offsetWidth - frame.clientWidth;
}
