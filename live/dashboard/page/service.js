// Calls to the service. The token lasts as long as the tab.
const login = document.getElementById("login"), token = document.getElementById("token");
let signingIn;

const signIn = () => signingIn ??= new Promise((done) => {
  login.addEventListener("close", () => {
    sessionStorage.token = token.value.trim();
    signingIn = undefined;
    done();
  }, { once: true });
  login.showModal();
});

// call returns the answer to a route such as "GET v1/status", or throws the service's own words.
export async function call(route, body) {
  const [method, path] = route.split(" ");
  const headers = sessionStorage.token ? { Authorization: "Bearer " + sessionStorage.token } : {};
  const response = await fetch(path, { method, headers, body: body instanceof Blob ? body : body && JSON.stringify(body) });
  if (response.status === 401) {
    await signIn();
    return call(route, body);
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.errors?.map((e) => e.message).join("\n") ?? answer.detail);
  return answer;
}

// route fills in a template, so that an id is never taken for part of the path.
export const route = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

// report passes on a driver's word.
export async function report(fields) {
  const id = "dashboard-" + crypto.getRandomValues(new Uint32Array(3)).join("-");
  const [heard] = (await call("POST v1/reports", { id, ...fields })).reports;
  if (heard.outcome === "ignored") throw new Error("The report was ignored: " + heard.reason);
}
