// The time on show. It follows the video, and runs by itself where there is none.

class Clock {
  #video;
  #onChange;
  #stamp = 0;
  #frame = 0;
  #speed = 1;
  #stopAt = content.end;
  time = 0;
  playing = false;

  constructor(video, onChange) {
    this.#video = video;
    this.#onChange = onChange;
    video?.addEventListener("loadedmetadata", () => this.seek(this.time));
    // Media keys, and a browser that refuses sound, start and stop the video behind our back.
    for (const event of ["play", "pause"]) {
      video?.addEventListener(event, () => {
        if (this.#onVideo && !video.ended && video.paused === this.playing) this.toggle();
      });
    }
  }

  /** Lines may lie before the video's start or after its end. */
  get #onVideo() {
    const video = this.#video;
    return video?.readyState > 0 && !video.error && this.time >= 0 && this.time < video.duration;
  }

  seek(time) {
    this.time = clamp(time, content.start, content.end);
    if (this.#video?.readyState) this.#video.currentTime = Math.max(this.time, 0);
    this.#steerVideo();
    this.#onChange();
  }

  /** Stop at `start`, or play from there to `end`. */
  cue(start, end) {
    if (this.playing) this.toggle();
    this.seek(start);
    if (end > start) this.toggle(Math.min(end, content.end));
  }

  toggle(stopAt = content.end) {
    this.#stopAt = stopAt;
    this.playing = !this.playing;
    cancelAnimationFrame(this.#frame);
    if (this.playing) {
      if (this.time >= content.end) this.seek(content.start);
      this.#stamp = performance.now();
      this.#frame = requestAnimationFrame(() => this.#tick());
    }
    this.#steerVideo();
    this.#onChange();
  }

  setSpeed(speed) {
    this.#speed = speed;
    if (this.#video) this.#video.playbackRate = this.#video.defaultPlaybackRate = speed;
  }

  #steerVideo() {
    if (!this.playing || !this.#onVideo) this.#video?.pause();
    // A play() that a pause() overtakes is rejected, which is as it should be.
    else if (this.#video.paused && !this.#video.ended) this.#video.play().catch(() => {});
  }

  #tick() {
    const now = performance.now();
    const alone = this.time + (this.#speed * (now - this.#stamp)) / 1000;
    this.time = Math.min(this.#onVideo && !this.#video.ended ? this.#video.currentTime : alone, content.end);
    this.#stamp = now;
    if (this.time >= this.#stopAt) return this.toggle();
    this.#steerVideo();
    this.#onChange();
    this.#frame = requestAnimationFrame(() => this.#tick());
  }
}
