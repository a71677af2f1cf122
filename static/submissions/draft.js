// Text typed into a receipt's description outlasts pressing one of the page's other buttons.

const form = document.getElementById("correction");
const KEY = `memboard-draft-${location.pathname}`;

function edits() {
  const opened = (control) => form.elements[`was_${control.name}`]?.value.replaceAll("\r\n", "\n");
  const edited = [...(form?.elements ?? [])].filter((control) => ![undefined, control.value].includes(opened(control)));
  return edited.map((control) => [control.name, control.value, opened(control)]);
}

export function hasUnsavedText() {
  return edits().length > 0;
}

try {
  const draft = JSON.parse(sessionStorage.getItem(KEY)) ?? [];
  sessionStorage.removeItem(KEY);
  for (const [name, value, was] of form ? draft : []) {
    if (!form.elements[name]) continue;
    form.elements[name].value = value;
    form.elements[`was_${name}`].value = was;
    document.getElementById("unsaved").hidden = false;
  }
  document.addEventListener("submit", ({ target }) => {
    if (target !== form) sessionStorage.setItem(KEY, JSON.stringify(edits()));
  });
} catch {} // storage can be switched off
