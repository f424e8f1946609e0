// What each stage shows of a state. A view is (state, choices) => elements; `choices` may be null.
import { button, credit, h, thumbnail } from "./dom.js";

const MARKS = { pass: "✓", fail: "✗", unsure: "?" };

const heading = (text) => h("div.heading", {}, text);
const row = (name, ...rest) => h("div", {}, h("b", {}, `${name} `), rest);
const idle = (text) => h("div.note", {}, text);
const mark = (result, claim, reason) => h("div", {}, h(`b.${result}`, {}, `${MARKS[result]} `), claim, idle(reason));
const skipped = (state, which) => idle(state.choices[which] === "off" ? "Switched off." : "Not needed.");

export function intent(state) {
  return [
    Object.entries(state.reading).map(([part, text]) => text && row(part, text)),
    state.pictures.map((picture, index) => row(`picture ${index + 1}`, `${picture.role} ${picture.shows}`)),
    state.shape && row("shape", `${state.shape.width}${state.shape.in_pixels ? "×" : ":"}${state.shape.height}`),
    heading("Gaps"),
    state.gaps.map((gap) => row(`${gap.id} ${gap.kind}`, gap.question, gap.depends_on.map((id) => ` (after ${id})`))),
    !state.gaps.length && idle("None: the image model can draw this as it is."),
  ];
}

export function search(state, choices) {
  if (!state.trace.some((step) => step.kind === "search") && !state.facts.length) {
    const wanted = state.choices.search !== "off" && state.gaps.some((gap) => gap.kind !== "reasoning");
    return [wanted ? idle("Nothing was searched.") : skipped(state, "search")];
  }
  const chosen = new Set(state.brief?.references.map(({ id }) => id));

  function fact(item) {
    const struck = choices?.has("struck", item.key) ?? false;
    return h(
      "div.fact",
      {},
      choices && button("Strike", () => choices.toggle("struck", item.key), struck),
      item.standing !== "stands" && h("b", {}, `${item.standing} `),
      h(struck || item.standing === "superseded" ? "s" : "span", { title: item.quote }, item.text),
      credit(item.citation),
    );
  }

  function candidate({ picture, citation }) {
    const [pinned, rejected] = ["pinned", "rejected"].map((name) => choices?.has(name, picture.id) ?? false);
    return h(
      `figure.${chosen.has(picture.id) ? "chosen" : ""}.${rejected ? "rejected" : ""}`,
      { title: `id ${picture.id}` },
      thumbnail(picture, citation.title),
      chosen.has(picture.id) && h("span.badge", {}, "✓ chosen"),
      choices && button("Pin", () => choices.toggle("pinned", picture.id), pinned),
      choices && button("Reject", () => choices.toggle("rejected", picture.id), rejected),
      credit(citation),
    );
  }

  return [
    heading("Facts"),
    state.facts.length ? state.facts.map(fact) : idle("None found."),
    state.candidates.length > 0 && [heading("Pictures"), h("div.pictures", {}, state.candidates.map(candidate))],
  ];
}

/** With `when`, only what the reasoner of that place concluded. */
export function reasoning(state, _, when) {
  const conclusions = state.conclusions.filter((item) => !when || item.when === when);
  if (!conclusions.length) {
    const open = when !== "before search" && state.gaps.some((gap) => gap.kind === "reasoning" && !gap.answered);
    return [open && state.choices.reasoning !== "off" ? idle("No conclusion.") : skipped(state, "reasoning")];
  }
  return [
    state.computed.map((line) => h("div", {}, h("code", {}, line))),
    conclusions.map((item) => [h("ol", {}, item.steps.map((step) => h("li", {}, step))), row(item.gap, item.text)]),
  ];
}

const USES = {
  guide: "A guide: the image model follows it as a sketch.",
  overlay: "An overlay: code sets this on top of the painting.",
  exact: "Exact: code draws the whole picture, and nothing is painted.",
};

export function layout(state) {
  const plan = state.brief?.layout;
  if (!plan && !state.sketch) return [];
  return [
    heading("Layout"),
    plan && idle(USES[plan.use]),
    state.sketch && h("div.sketch", {}, thumbnail(state.sketch.picture, "The sketch")),
    plan?.lettering.map((item) => row(item.role, item.text)),
  ];
}

export function composition(state) {
  return state.brief?.layout && state.brief.layout.use !== "guide" ? layout(state) : [idle("Not needed.")];
}

async function copy(area, pressed) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(area.value);
  } else {
    area.select(); // over plain HTTP from another machine there is no clipboard object
    document.execCommand("copy");
  }
  pressed.textContent = "Copied";
}

export function brief(state, choices) {
  if (!state.brief) return [];
  if (state.brief.layout?.use === "exact") return layout(state);
  // The style is added to an override again, so it is kept out of what is edited.
  const { style } = state.choices.review_options;
  const written = style.trim() ? state.brief.prompt.slice(0, -style.length - 1) : state.brief.prompt;
  const area = h("textarea", { value: choices?.get("override") || written, rows: 6, readOnly: !choices });
  area.setAttribute("aria-label", "Master prompt");
  area.onchange = () => choices.set({ override: area.value });
  const whole = h("textarea.hidden", { tabIndex: -1, readOnly: true });
  const copyAll = ({ target }) => copy(Object.assign(whole, { value: [area.value, style].filter(Boolean).join("\n") }), target);
  const reference = (item, index) =>
    h("figure", {}, thumbnail(item.picture, item.subject), row(index + 1, item.subject), item.citation && credit(item.citation));
  return [
    heading(`Master prompt · ${state.brief.mode}${choices?.get("override") ? " · your own" : ""}`),
    area,
    whole,
    style.trim() && idle(`+ ${style}`),
    h("div", {}, button("Copy", copyAll), choices && !choices.isEmpty() && button("Clear my choices", choices.clear)),
    h("div.pictures", {}, state.brief.references.map(reference)),
    layout(state),
  ];
}

export function attempts(state) {
  const claims = new Map(state.checklist.map(({ id, text }) => [id, text]));
  const verdict = ({ claim, result, reason }) => mark(result, claims.get(claim), reason);
  return state.attempts.map((attempt, index) => [
    heading([`Attempt ${index + 1}`, attempt.brief.repair, index === state.chosen && "chosen"].filter(Boolean).join(" · ")),
    h("div.attempt", {}, thumbnail(attempt.picture, "The attempt"), h("div", {}, attempt.verdicts.map(verdict), !attempt.verdicts.length && idle(attempt.brief.layout?.use === "exact" ? "Set by code, so not judged." : "Not judged."))),
  ]);
}

/** Of the Score node, which has no state. */
export function scores(sheets) {
  return sheets.map(({ passed, marks, judge }, index) => [
    heading(`${sheets.length > 1 ? `Picture ${index + 1} · ` : ""}${passed ? "Passed" : "Failed"} · ${marks.filter((item) => item.true).length} of ${marks.length}`),
    marks.map((item) => mark(item.true ? "pass" : "fail", item.claim, item.reason)),
    index === sheets.length - 1 && h("div.note.cost", {}, judge),
  ]);
}

export function everything(state, choices) {
  const researched = state.gaps.some((gap) => gap.kind !== "reasoning") && search(state, choices);
  const reasoned = state.conclusions.length > 0 && [heading("Reasoning"), reasoning(state)];
  return [brief(state, choices), attempts(state), researched, reasoned, heading("Reading"), intent(state)];
}

export function cost(state, stage) {
  const steps = state.trace.filter((step) => !stage || step.stage === stage);
  if (!steps.length) return null;
  const sum = (value) => steps.reduce((total, step) => total + value(step), 0);
  const models = new Set(steps.filter((step) => step.kind === "model").map((step) => step.name));
  const figures = [`${sum((step) => step.tokens_in + step.tokens_out)} tokens`, `${sum((step) => step.seconds).toFixed(1)} s`];
  return h("div.note.cost", {}, [...models, ...figures, steps.some((step) => step.cached) && "cache used"].filter(Boolean).join(" · "));
}
