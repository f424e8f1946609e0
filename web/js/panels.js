// Shows on each Mind-Brush node what it did. All text is set as text, never as HTML: it comes from pages and models.
import { app } from "../../../scripts/app.js";
import { api } from "../../../scripts/api.js";

// The nodes that have a panel, and its least height.
const PANELS = {
  MindBrushIntentAnalyzer: 90,
  MindBrushCognitionSearch: 90,
  MindBrushKnowledgeReasoner: 60,
  MindBrushConceptReview: 120,
  MindBrushVerify: 140,
  MindBrushReport: 160,
};

const panels = new WeakMap();

function element(className, text = "") {
  return Object.assign(document.createElement("div"), { className, textContent: text });
}

function show(panel, output) {
  panel.replaceChildren(
    ...(output.warnings ?? []).map((text) => element("mindbrush-warning", text)),
    ...(output.text ?? []).map((text) => element("mindbrush-text", text)),
  );
}

// The editor leaves its progress widget on a finished node, where it would take half of the panel's room.
function removeProgressText(node) {
  const widget = node.widgets?.find(({ name }) => name === "$$node-text-preview");
  if (!widget) return;
  widget.onRemove?.();
  node.widgets.splice(node.widgets.indexOf(widget), 1);
}

app.registerExtension({
  name: "MindBrush.Panels",

  setup() {
    const href = new URL("panels.css", import.meta.url).href;
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));

    api.addEventListener("executed", ({ detail }) => {
      const node = app.graph.getNodeById(detail.display_node ?? detail.node);
      if (!detail.output || !node?.comfyClass?.startsWith("MindBrush")) return;
      removeProgressText(node);
      if (panels.has(node)) {
        show(panels.get(node), detail.output);
        return;
      }
      for (const warning of detail.output.warnings ?? []) {
        app.extensionManager.toast.add({ severity: "warn", summary: node.title, detail: warning, life: 20000 });
      }
    });
  },

  nodeCreated(node) {
    const height = PANELS[node.comfyClass];
    if (!height) return;
    const panel = element("mindbrush-panel");
    panel.append(element("mindbrush-idle", "Not run yet."));
    const widget = node.addDOMWidget("panel", "mindbrush_panel", panel, { serialize: false, getMinHeight: () => height });
    widget.serialize = false;
    panels.set(node, panel);
  },
});
