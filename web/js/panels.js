// Puts a panel on each Mind-Brush node, and fills it from what the server sends.
import { api } from "../../../scripts/api.js";
import { app } from "../../../scripts/app.js";
import { along, choicesFor } from "./choices.js";
import { button, h } from "./dom.js";
import * as views from "./views.js";

// For each node: its view, the stage whose cost it shows, and its least height.
const PANELS = {
  MindBrushIntentAnalyzer: { view: views.intent, stage: "intent", height: 160 },
  MindBrushCognitionSearch: { view: views.search, stage: "search", height: 200 },
  MindBrushKnowledgeReasoner: { view: views.reasoning, stage: "reason", height: 60 },
  MindBrushConceptReview: { view: views.brief, stage: "review", height: 330 },
  MindBrushLoadState: { view: views.brief, height: 200 },
  MindBrushThink: { view: views.everything, height: 330 },
  MindBrushCompose: { view: views.composition, stage: "compose", height: 120 },
  MindBrushVerify: { view: views.attempts, stage: "verify", height: 240 },
  MindBrushScore: { height: 160 },
  MindBrushReport: { view: views.everything, height: 240 },
};

const elements = new WeakMap();
// By workflow and node, since a switch of tabs builds every node anew.
const results = new Map();
const keyOf = (node) => `${app.graph.id} ${node.graph?.id} ${node.id}`;
let queuedIn = null;

function show(node) {
  const result = results.get(keyOf(node));
  if (!result || !elements.has(node)) return;
  const { view, stage } = PANELS[node.comfyClass];
  const when = node.widgets.find(({ name }) => name === "when")?.value;
  const sections = result.states.map((state) => {
    // One set of choices cannot serve a list of requests.
    const choices = result.states.length === 1 ? choicesFor(node, state, showAll) : null;
    const concluded = !when || state.conclusions.some((item) => item.when === when);
    return [
      result.states.length > 1 && h("div.heading.request", {}, state.request),
      view(state, choices, when),
      concluded && views.cost(state, stage),
    ];
  });
  const warnings = result.warnings.map((text) => h("div.warning", {}, `⚠ ${text}`));
  elements.get(node).replaceChildren(h("div.content", {}, warnings, sections, views.scores(result.scores ?? [])));
}

function showAll() {
  app.graph.nodes.forEach(show);
}

function findNode(id) {
  // An id such as "12:3" is node 3 inside the subgraph of node 12.
  return String(id).split(":").reduce((parent, part) => parent?.subgraph?.getNodeById(part), { subgraph: app.graph });
}

// The editor leaves its progress widget on a finished node, where it would take half of the panel's room.
function removeProgressText(node) {
  const widget = node.widgets?.find(({ name }) => name === "$$node-text-preview");
  if (!widget) return;
  widget.onRemove?.();
  node.widgets.splice(node.widgets.indexOf(widget), 1);
}

// A toast can cover the Run button, so the same warning does not return with every run.
const QUIET_MS = 10 * 60 * 1000;
const toasted = new Set();

function toast(node, text) {
  if (toasted.has(text)) return;
  toasted.add(text);
  setTimeout(() => toasted.delete(text), QUIET_MS);
  app.extensionManager.toast.add({ severity: "warn", summary: node.title, detail: text, life: 20000 });
}

// What came for a workflow while another tab was open.
const waiting = [];

function receive(detail) {
  const node = findNode(detail.display_node ?? detail.node);
  const { state: states, scores, warnings = [] } = detail.output ?? {};
  if (!node?.comfyClass?.startsWith("MindBrush")) return;
  removeProgressText(node);
  if (!elements.has(node)) {
    for (const text of warnings) toast(node, text);
  }
  if (scores) {
    results.set(keyOf(node), { states: [], scores, warnings });
    show(node);
  }
  if (!states) return;
  if (states.length === 1 && states[0].brief) choicesFor(node, states[0], showAll)?.bind();
  // Cached stages send nothing, so a later node's state fills their panels too, and marks the chosen pictures.
  for (const earlier of along(node, "up")) {
    const before = results.get(keyOf(earlier))?.warnings ?? [];
    const still = before.filter((text) => states.some((state) => state.warnings.includes(text)));
    results.set(keyOf(earlier), { states, warnings: earlier === node ? [...new Set([...still, ...warnings])] : still });
    show(earlier);
  }
}

const UPLOADS = {
  MindBrushLoadState: { accept: ".json", label: "Upload a saved state" },
  MindBrushLoadSVG: { accept: ".svg", label: "Upload an SVG file" },
};

function addUpload(node, { accept, label }) {
  const picker = h("input", { type: "file", accept });
  picker.onchange = async () => {
    const body = new FormData();
    body.append("image", picker.files[0]);
    const reply = await api.fetchApi("/upload/image", { method: "POST", body });
    if (!reply.ok) {
      app.extensionManager.toast.add({ severity: "error", summary: node.title, detail: `The upload failed: ${reply.status}.` });
      return;
    }
    const { name } = await reply.json();
    const file = node.widgets.find((widget) => widget.name === "file");
    if (!file.options.values.includes(name)) file.options.values.push(name);
    file.value = name;
  };
  addElement(node, "upload", h("div.upload", {}, button(label, () => picker.click())), { getMinHeight: () => 44, getMaxHeight: () => 44 });
}

function addElement(node, name, element, sizes) {
  const widget = node.addDOMWidget(name, `mindbrush_${name}`, element, { serialize: false, hideOnZoom: false, ...sizes });
  widget.serialize = false;
  // Not the promptQueued event: a cached run can be over before that comes.
  widget.beforeQueued = () => (queuedIn = app.graph.id);
}

app.registerExtension({
  name: "MindBrush.Panels",

  setup() {
    document.head.append(h("link", { rel: "stylesheet", href: new URL("panels.css", import.meta.url).href }));
    api.addEventListener("execution_start", () => (queuedIn ??= app.graph.id));
    api.addEventListener("executed", ({ detail }) => {
      if (queuedIn === app.graph.id) receive(detail);
      else if (detail.output?.state || detail.output?.scores) waiting.push({ graph: queuedIn, detail });
    });
  },

  nodeCreated(node) {
    if (UPLOADS[node.comfyClass]) addUpload(node, UPLOADS[node.comfyClass]);
    if (!PANELS[node.comfyClass]) return;
    const { height } = PANELS[node.comfyClass];
    const panel = h("div.panel", {}, h("div.content", {}, h("div.note", {}, "Not run yet.")));
    panel.style.minHeight = `${height - 20}px`;
    panel.dataset.node = node.comfyClass;
    panel.dataset.captureWheel = "true";
    addElement(node, "panel", panel, { getMinHeight: () => height });
    elements.set(node, panel);
  },

  afterConfigureGraph() {
    for (const item of waiting.splice(0)) {
      if (item.graph === app.graph.id) receive(item.detail);
      else waiting.push(item);
    }
    showAll();
  },
});
