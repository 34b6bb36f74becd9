// The button that calls staff. It says only what is known, and keeps a call that the server may not have.

import { call } from "./api.js";
import { byId, setText } from "./dom.js";
import { setIcon } from "./icons.js";
import { say } from "./text.js";

const ICONS = { none: "bell", unsent: "bellOff", unheard: "bellOff", waiting: "clock", acknowledged: "tick" };
const RETRY_MS = 1000;

export class StaffButton {
  #button = byId("staff");
  #connection;
  #unsent = false;
  #held = false; // by the server, which forgets it if it restarts
  #sending = false;

  constructor(connection) {
    this.#connection = connection;
    this.#button.onclick = () => {
      this.#unsent = true;
      this.#send();
      this.show();
    };
    setInterval(() => this.#unsent && this.#send(), RETRY_MS);
  }

  show() {
    const { online, state } = this.#connection;
    if (online) {
      this.#unsent ||= this.#held && state.staff === "none";
      this.#held = ["unheard", "waiting"].includes(state.staff);
    }
    const known = online || !this.#held ? state.staff : "unheard";
    const status = this.#unsent ? "unsent" : known;
    this.#button.dataset.status = status;
    setIcon(this.#button, ICONS[status]);
    setText(this.#button.lastElementChild, say(`staff_${status}`));
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    this.#unsent = await call("POST", "staff").then(() => false, () => true);
    this.#held ||= !this.#unsent && !this.#connection.online;
    this.#sending = false;
    this.show();
  }
}
