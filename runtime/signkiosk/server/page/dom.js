// Labels and messages reach the page only as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export async function call(method, name, body) {
  const response = await fetch(`api/${name}`, { method, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
