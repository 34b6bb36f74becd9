// Stands in for the browser's camera, so that a test can change its picture, freeze it or unplug it.

window.camera = { picture: null, moving: false, frozen: false, fault: "", opened: 0, track: null };

camera.show = async (address) => {
  const picture = Object.assign(new Image(), { src: address });
  await picture.decode();
  camera.picture = picture;
};

camera.unplug = () => {
  camera.fault = "NotFoundError";
  camera.track.dispatchEvent(new Event("ended"));
};

navigator.mediaDevices.getUserMedia = async () => {
  if (camera.fault) throw new DOMException("Requested device not found", camera.fault);
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 240 });
  const pen = canvas.getContext("2d");
  const stream = canvas.captureStream();
  const [track] = stream.getVideoTracks();
  Object.assign(camera, { track, opened: camera.opened + 1 });
  const timer = setInterval(() => {
    if (track.readyState === "ended") clearInterval(timer);
    const now = camera.frozen ? 0 : performance.now();
    if (camera.picture) {
      const { width, height } = camera.picture;
      if (canvas.width !== width) Object.assign(canvas, { width, height });
      pen.drawImage(camera.picture, 0, 0);
      pen.drawImage(camera.picture, camera.moving ? 30 * Math.sin(now / 110) : 0, 0);
    }
    pen.fillStyle = `rgb(${100 + (now % 23)} ${110 + (now % 17)} 125)`; // a sensor's noise
    pen.fillRect(0, 0, 8, 8);
  }, 40);
  return stream;
};
