typedef struct {
    float x, y;
} Pair;

double scale(double x, int n);
float blend(float a, double b, float c);
void keep(double x);
double fetch(void);
double constant(void);
int is_large(double x);
double ratio(int a, int b);
double hand_on(double x);
Pair make_pair(int n);
float second(Pair pair);
int after_many(int a, int b, int c, int d, double x);
int apply(double (*function)(double), int n);

int int_percent(int a, int b);
int int_length(const char *text);
void int_double(double *x);
long long int_wide(long long a, int b);
double int_variadic(double x, ...);
