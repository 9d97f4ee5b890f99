// Brings a page up to date in place, so that focus, scrolling and half-typed fields survive.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-keep")) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  }
}

// Through getAttribute, since a form's fields can shadow its properties.
const identity = (node) => `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`;

function morphChildren(old, fresh) {
  const spare = new Map();
  for (const child of old.childNodes) spare.set(identity(child), [...(spare.get(identity(child)) ?? []), child]);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(identity(child))?.shift(), child]);
  for (const unwanted of [...spare.values()].flat()) unwanted.remove();

  let next = old.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) morph(kept, child);
    const node = kept ?? child;
    // Moving an element would take the focus from it, so white space is what gives way.
    while (kept && next !== kept && next.nodeType === Node.TEXT_NODE && kept.nodeType !== Node.TEXT_NODE) {
      const space = next;
      next = next.nextSibling;
      old.append(space);
    }
    if (node === next) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    const beingTyped = old === document.activeElement && name === "value" && old.value !== old.defaultValue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    // Once a person has touched a control, it no longer follows its attributes.
    if (name === "value" && old.nodeName === "INPUT" && (!beingTyped || old.value === value)) old.value = value ?? "";
    if (name === "checked" || name === "selected") old[name] = value !== null;
  }
}
