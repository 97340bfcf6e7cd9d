// Calls to the API. The token is kept for this origin alone, and sent as a header.

export const session = {
  get token() { return localStorage.getItem("token") ?? ""; },
  get name() { return localStorage.getItem("name") ?? ""; },
  begin(token, name) {
    localStorage.setItem("token", token);
    localStorage.setItem("name", name);
  },
  end() { localStorage.removeItem("token"); },
};

export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(method, path, body, token = session.token) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
  try {
    return await fetch(path, { method, headers, body });
  } catch {
    throw new Failure(0, "The service does not answer. Ask whoever runs graphres serve to start it again.");
  }
}

export async function call(method, path, body, token) {
  const response = await send(method, path, body && JSON.stringify(body), token);
  const answer = await response.json().catch(() => ({ detail: "The service has failed. Its terminal says why." }));
  if (!response.ok) throw new Failure(response.status, answer.detail);
  return answer;
}

/** The routes of one dataset. */
export function routes(dataset) {
  const at = (path, query) =>
    `api/datasets/${encodeURIComponent(dataset)}/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  return {
    get: (path, query) => call("GET", at(path, query)),
    post: (path, body) => call("POST", at(path), body),
    async undo(pairs) {
      for (const { left, right } of [...pairs].reverse()) await call("DELETE", at("decisions", { left, right }));
    },
  };
}
