// The artist's choices. They live in ordinary inputs of Concept Review, so they are saved and work through the API.
const CHOOSERS = ["MindBrushConceptReview", "MindBrushThink"];
const LISTS = ["pinned", "rejected", "struck"];

/** The node and all that its state passes through, in one direction. */
export function along(node, direction, seen = new Set()) {
  if (!node || seen.has(node)) return [];
  seen.add(node);
  const slots = (direction === "up" ? node.inputs : node.outputs) ?? [];
  const next = slots.flatMap((slot, index) => {
    if (slot.type !== "MINDBRUSH_STATE" && slot.type !== "*") return [];
    return direction === "up" ? [node.getInputNode(index)] : (node.getOutputNodes(index) ?? []);
  });
  return [node, ...next.flatMap((other) => along(other, direction, seen))];
}

/** The choices for one request, or null where no node would take them. `changed` is called after each change. */
export function choicesFor(node, state, changed) {
  const chooser = [...along(node, "down"), ...along(node, "up")].find(({ comfyClass }) => CHOOSERS.includes(comfyClass));
  if (!chooser) return null;
  const widget = (name) => chooser.widgets.find((item) => item.name === name);
  const isStale = () => ![state.key, ""].includes(widget("choices_for").value);
  const get = (name) => (isStale() ? "" : widget(name).value);
  const list = (name) => get(name).split(/[\s,]+/).filter(Boolean);
  const isEmpty = () => [...LISTS, "override"].every((name) => !widget(name).value);

  function set(values) {
    if (isStale()) for (const name of [...LISTS, "override"]) widget(name).value = "";
    for (const [name, value] of Object.entries(values)) widget(name).value = value;
    widget("choices_for").value = isEmpty() ? "" : state.key;
    chooser.graph.setDirtyCanvas(true);
    changed();
  }

  return {
    get,
    set,
    has: (name, id) => list(name).includes(id),
    isEmpty,
    /** Put the id in one list and take it out of the others, or take it out if it is there. */
    toggle(name, id) {
      const values = LISTS.map((other) => {
        const rest = list(other).filter((item) => item !== id);
        return [other, (other === name && !list(name).includes(id) ? [...rest, id] : rest).join(",")];
      });
      set(Object.fromEntries(values));
    },
    clear: () => set(Object.fromEntries([...LISTS, "override"].map((name) => [name, ""]))),
    /** Choices typed by hand belong to the first request that ran with them. */
    bind() {
      if (!isEmpty() && !widget("choices_for").value) widget("choices_for").value = state.key;
    },
  };
}
