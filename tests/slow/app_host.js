// A host for MCP Apps, on the official SDK's AppBridge. The test gives it `askServer`.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What the specification demands for a resource that names no origins.
const POLICY = `default-src 'none'; script-src 'self' 'unsafe-inline';
  style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:;
  connect-src 'none'; frame-src 'none'`;

window.openedLinks = [];

window.showApp = async ({ html, input, result, capabilities, hostContext }) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = `width: 100%; height: ${hostContext.containerDimensions?.height ?? 150}px; border: 0`;
  document.body.replaceChildren(frame);

  const bridge = new AppBridge(null, { name: "test", version: "1" }, capabilities, { hostContext });
  window.bridge = bridge;
  if (capabilities.serverTools) bridge.oncalltool = (params) => askServer("tools/call", params);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onopenlink = async ({ url }) => {
    openedLinks.push(url);
    return {};
  };
  bridge.onrequestdisplaymode = async ({ mode }) => {
    if (mode === "fullscreen") frame.style.height = "100vh";
    return { mode };
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  frame.srcdoc = html.replace("<title>", `${policy}<title>`);
};
