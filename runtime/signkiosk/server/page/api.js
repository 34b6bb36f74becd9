// Requests to the server. A refusal is thrown with the server's own words and its `status`.

const ANSWER_MS = 10_000;

export async function call(method, path, body, { patient = false } = {}) {
  const signal = patient ? null : AbortSignal.timeout(ANSWER_MS);
  const response = await fetch(`api/${path}`, { method, body: JSON.stringify(body), signal });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
