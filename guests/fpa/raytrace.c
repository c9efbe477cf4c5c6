/* Mirrored spheres on a chequered floor: in colour on a terminal, in characters elsewhere.
   The argument is the width in columns. */
#include "guest.h"

typedef double vector[3];

enum { SPHERES = 3, FLOOR = SPHERES, SKY, BOUNCES = 4 };

static struct { vector centre; double radius; vector colour; double shine; } things[] = {
  {{0.0, 1.0, 5.0}, 1.0, {0.05, 0.15, 0.6}, 0.55},
  {{-1.75, 0.6, 4.2}, 0.6, {1.0, 0.08, 0.05}, 0.15},
  {{1.6, 0.5, 3.9}, 0.5, {1.0, 0.65, 0.05}, 0.25},
  {{0.0, 0.0, 0.0}, 0.0, {0.9, 0.9, 0.85}, 0.2},
};
static vector sun = {-0.48, 0.64, -0.6}, eye = {0.0, 1.3, 0.0}, zenith = {0.1, 0.3, 0.9};

static double dot(double *a, double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/* out = a + t b */
static void step(double *out, double *a, double t, double *b) {
  for (int i = 0; i < 3; i++) out[i] = a[i] + t * b[i];
}

static void normalise(double *v) { step(v, v, 1.0 / sqrt(dot(v, v)) - 1.0, v); }

/* What a ray meets first, and how far off. */
static int hit(double *from, double *ray, double *distance) {
  int thing = ray[1] < 0.0 ? FLOOR : SKY;
  *distance = thing == FLOOR ? -from[1] / ray[1] : 1e9;
  for (int i = 0; i < SPHERES; i++) {
    vector offset;
    step(offset, things[i].centre, -1.0, from);
    double along = dot(offset, ray);
    double depth = along * along - dot(offset, offset) + things[i].radius * things[i].radius;
    if (depth <= 0.0) continue;
    double t = along - sqrt(depth);
    if (t > 1e-6 && t < *distance) *distance = t, thing = i;
  }
  return thing;
}

/* Adds `weight` of the light that comes back along a ray. */
static void trace(double *from, double *ray, double weight, int bounces, double *light) {
  vector point, normal;
  double distance, blocker;
  int thing = hit(from, ray, &distance);
  if (thing == SKY || distance > 40.0) {
    double haze = 0.7 / (1.0 + 12.0 * fabs(ray[1]));
    for (int i = 0; i < 3; i++) light[i] += weight * (haze + (1.0 - haze) * zenith[i]);
    return;
  }
  step(point, from, distance, ray);
  step(normal, point, -1.0, things[thing].centre);
  double matt = 1.0 - things[thing].shine;
  if (thing == FLOOR) {
    normal[0] = normal[2] = 0.0, normal[1] = 1.0;
    if (((int)(point[0] + 64.5) + (int)(point[2] + 64.0)) & 1) matt *= 0.06;
  }
  normalise(normal);
  step(ray, ray, -2.0 * dot(ray, normal), normal);
  double lit = dot(normal, sun), glint = dot(ray, sun);
  if (lit < 0.0 || hit(point, sun, &blocker) != SKY) lit = glint = 0.0;
  step(light, light, weight * matt * (0.12 + lit), things[thing].colour);
  for (int i = 0; i < 3; i++)
    if (glint > 0.97) light[i] += weight * (glint - 0.97) * 40.0;
  if (bounces) trace(point, ray, weight * things[thing].shine, bounces - 1, light);
}

/* One pixel from nine rays, each channel 0 to 255. */
static void shade(int x, int y, int width, int *rgb) {
  vector light, ray;
  light[0] = light[1] = light[2] = 0.0;
  for (int down = 0; down < 3; down++)
    for (int across = 0; across < 3; across++) {
      ray[0] = (x + across / 3.0) / width - 0.5;
      ray[1] = 0.17 - (y + down / 3.0) / width;
      ray[2] = 0.8;
      normalise(ray);
      trace(eye, ray, 1.0 / 9.0, BOUNCES, light);
    }
  for (int i = 0; i < 3; i++) rgb[i] = light[i] < 1.0 ? (int)(255.0 * sqrt(light[i])) : 255;
}

static void set_colour(const char *layer, int *rgb) {
  print(layer);
  for (int i = 0; i < 3; i++) print(";"), print_unsigned(rgb[i]);
  print("m");
}

int main(int argc, char **argv) {
  int width = argument(argc, argv, 78), in_colour = isatty(1);
  for (int y = 0; y < width * 9 / 16; y += 2) {
    for (int x = 0; x < width; x++) {
      int upper[3], lower[3];
      char cell[2];
      shade(x, y, width, upper);
      shade(x, y + 1, width, lower);
      if (in_colour) {
        set_colour("\033[38;2", upper);
        set_colour("\033[48;2", lower);
        print("\342\226\200"); /* the upper half block */
      } else {
        cell[0] = "@@%#*+=-:.   "[(upper[0] + upper[1] + upper[2] + lower[0] + lower[1] + lower[2]) >> 7];
        cell[1] = 0;
        print(cell);
      }
    }
    print(in_colour ? "\033[0m\n" : "\n");
    flush();
  }
  return 0;
}
