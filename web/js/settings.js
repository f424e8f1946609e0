// The settings tab in the sidebar. Keys go to the server and never come back; ComfyUI's own settings are not used.
import { api } from "../../../scripts/api.js";
import { app } from "../../../scripts/app.js";
import { button, h } from "./dom.js";

async function call(route, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await api.fetchApi(`/mindbrush/${route}`, options);
  const data = await reply.json().catch(() => ({ error: `The server answered ${reply.status}.` }));
  if (!reply.ok) throw new Error(data.error);
  return data;
}

const field = (label, control) => h("label", {}, h("span", {}, label), control);
const tick = (label, checked) => h("label.tick", {}, h("input", { type: "checkbox", checked, value: label }), label);
const warning = (text) => h("div.warning", {}, text);

function serviceFields(service) {
  const url = h("input", { value: service.url, placeholder: service.usual || "http://…" });
  const key = h("input", { type: "password", autocomplete: "off", placeholder: service.has_key ? "stored" : "none" });
  const summary = h("summary", {}, service.label, service.has_key && h("span.pass", {}, " ✓ key"));
  const element = h("details", {}, summary, field(`${service.label} address`, url), field(`${service.label} key`, key));
  return { ...service, element, url, key };
}

function build(root, form, open = []) {
  const status = h("div.status", {});
  const provider = h("select", {}, form.providers.map((name) => h("option", { selected: name === form.llm }, name)));
  const listed = h("datalist", { id: "mindbrush-models" });
  const model = h("input", { value: form.models[form.llm] ?? "", placeholder: "its default" });
  model.setAttribute("list", listed.id);
  provider.onchange = () => {
    model.value = form.models[provider.value] ?? "";
    listed.replaceChildren();
  };
  // In the user's order, which is the order of the results.
  const sources = [...new Set([...form.sources, ...form.source_names])].map((name) => tick(name, form.sources.includes(name)));
  const [safe, offline] = [tick("Safe search", form.safe_search), tick("Offline", form.offline)];
  const verbose = tick("Verbose log", form.verbose);
  const library = h("textarea", { value: form.library.join("\n"), rows: 2, placeholder: "one folder a line" });
  const services = form.services.map(serviceFields);
  const isOn = (label) => label.firstChild.checked;

  /** Saves the form, shows it as the server now has it, and then does `work` with the new form's parts. */
  const act = (work, keys = {}) => async () => {
    let parts = { status };
    try {
      const saved = await call("save", {
        llm: provider.value,
        models: { [provider.value]: model.value },
        sources: sources.filter(isOn).map((label) => label.firstChild.value),
        library: library.value.split("\n"),
        safe_search: isOn(safe),
        offline: isOn(offline),
        verbose: isOn(verbose),
        endpoints: Object.fromEntries(services.map(({ name, url }) => [name, url.value])),
        keys: { ...Object.fromEntries(services.filter(({ key }) => key.value).map(({ name, key }) => [name, key.value])), ...keys },
      });
      parts = build(root, saved, services.filter(({ element }) => element.open).map(({ name }) => name));
      parts.status.textContent = "Working…";
      parts.status.replaceChildren(h("div", {}, await work(parts)));
    } catch (error) {
      parts.status.replaceChildren(warning(error.message));
    }
  };

  async function listModels(parts) {
    const names = await call("models");
    parts.listed.replaceChildren(...names.map((value) => h("option", { value })));
    return `${names.length} models are now offered in the model field.`;
  }
  const line = ({ ok, part, detail }) => h("div", {}, h(ok ? "b.pass" : "b.fail", {}, ok ? "✓ " : "✗ "), `${part}: ${detail}`);

  for (const { name, element, has_key } of services) {
    element.open = open.includes(name);
    if (has_key) element.append(button("Remove the stored key", act(() => "Saved.", { [name]: "" })));
  }
  root.replaceChildren(
    h(
      "div.settings",
      {},
      form.overridden.length > 0 && warning(`The environment wins over this form: ${form.overridden.join(", ")}.`),
      h("div.heading", {}, "Language model"),
      field("Provider", provider),
      field("Model", model),
      listed,
      button("List models", act(listModels)),
      h("div.heading", {}, "Sources"),
      h("div", {}, sources),
      h("div", {}, safe, offline),
      field("Library folders", library),
      h("div", {}, verbose),
      h(
        "div",
        {},
        button("Save", act(() => "Saved.")),
        button("Test", act(async () => (await call("test")).map(line))),
        button("Clear the cache", act(async () => `Removed ${(await call("clear-cache")).removed} entries.`)),
      ),
      status,
      h("div.heading", {}, "Addresses and keys"),
      h("div.note", {}, `Keys are kept in ${form.path} and cannot be read back. A key is dropped when its address changes.`),
      services.map(({ element }) => element),
    ),
  );
  return { status, listed };
}

app.registerExtension({
  name: "MindBrush.Settings",

  setup() {
    app.extensionManager.registerSidebarTab({
      id: "mindbrush",
      icon: "pi pi-lightbulb",
      title: "Mind-Brush",
      tooltip: "Mind-Brush settings",
      type: "custom",
      render(root) {
        call("settings").then(
          (form) => build(root, form),
          (error) => root.replaceChildren(warning(error.message)),
        );
      },
    });
  },
});
