// The covariance is Matern 5/2 in a distance r, with r^2 summed over the axes:
//
//   slope * (difference in rank, with the axis scaled to [0, 1])^2  +  step * (values differ)
//
// Each axis's slope and step, and the noise, maximise the marginal likelihood under log-normal
// priors. The overall variance has a closed form, and is not searched for.

#include "search/gaussian_process.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace sgemm {

class GaussianProcess::Model {
  using Matrix = Eigen::MatrixXd;
  using Vector = Eigen::VectorXd;
  using Table = Eigen::ArrayXXd;

  struct Term {
    size_t axis;
    double last_rank;
    bool is_step;
  };

 public:
  explicit Model(const std::vector<Axis>& axes) {
    for (size_t i = 0; i < axes.size(); i++) {
      const auto last_rank = double(axes[i].values.size() - 1);
      if (last_rank >= 1) terms_.push_back({i, last_rank, !axes[i].ordered});
      if (last_rank >= 2 && axes[i].ordered) terms_.push_back({i, last_rank, true});
    }
    // Shared among the terms, so that two random points are as far apart with any number of axes.
    constexpr double kSlope = 8;
    constexpr double kSwitch = 3;  // the slope of an axis with two values
    constexpr double kStep = 1;
    constexpr double kNoise = 0.003;
    prior_ = Vector::Constant(std::ssize(terms_) + 1, std::log(kNoise));
    for (size_t i = 0; i < terms_.size(); i++) {
      const bool second = i > 0 && terms_[i - 1].axis == terms_[i].axis;
      prior_[Eigen::Index(i)] = std::log((second                    ? kStep
                                          : terms_[i].last_rank < 2 ? kSwitch
                                                                    : kSlope) /
                                         double(terms_.size()));
    }
    log_weights_ = prior_;
    mean_square_gradient_ = Vector::Ones(prior_.size());
  }

  void fit(const std::vector<Point>& points, const std::vector<double>& values, int steps) {
    known_ = coordinates(points);
    values_ = Eigen::Map<const Vector>(values.data(), std::ssize(values));
    for (int step = 0; step < steps; step++) {
      // RMSprop, so that one step size suits any number of points.
      constexpr double kStepSize = 0.15;
      const Vector slope = gradient();
      mean_square_gradient_ = 0.8 * mean_square_gradient_ + 0.2 * slope.cwiseAbs2();
      log_weights_.array() +=
          kStepSize * slope.array() / (mean_square_gradient_.array() + 0.1).sqrt();
    }
    factorise(distances(known_));
  }

  std::vector<Prediction> predict(const std::vector<Point>& points) const {
    Matrix covariances = matern(distances(coordinates(points))).matrix();
    const Vector means = covariances.transpose() * weights_;
    cholesky_.matrixL().solveInPlace(covariances);
    std::vector<Prediction> predictions;
    for (Eigen::Index i = 0; i < means.size(); i++) {
      const double unexplained = std::max(1e-12, 1 - covariances.col(i).squaredNorm());
      predictions.push_back({mean_ + means[i], std::sqrt(variance_ * unexplained)});
    }
    return predictions;
  }

 private:
  // A row for each point, and a column for each term.
  Table coordinates(const std::vector<Point>& points) const {
    Table table(points.size(), terms_.size());
    for (Eigen::Index t = 0; t < table.cols(); t++) {
      const Term& term = terms_[t];
      for (Eigen::Index i = 0; i < table.rows(); i++)
        table(i, t) = points[i][term.axis] / (term.is_step ? 1 : term.last_rank);
    }
    return table;
  }

  // A step's coordinates are whole numbers, so capping the square at 1 leaves whether they differ.
  auto separation(Eigen::Index term, double coordinate) const {
    return (known_.col(term) - coordinate).square().min(1.0);
  }

  // sqrt(5) r, from each known point (a row) to each of the others (a column).
  Table distances(const Table& others) const {
    const Vector weights = log_weights_.array().exp();
    Table squares = Table::Zero(known_.rows(), others.rows());
    for (Eigen::Index i = 0; i < others.rows(); i++) {
      for (Eigen::Index t = 0; t < others.cols(); t++)
        squares.col(i) += weights[t] * separation(t, others(i, t));
    }
    return (5 * squares).sqrt();
  }

  static Table matern(const Table& s) { return (1 + s + s.square() / 3) * (-s).exp(); }

  double noise() const { return 1e-5 + std::exp(log_weights_[log_weights_.size() - 1]); }

  void factorise(const Table& s) {
    Matrix covariances = matern(s).matrix();
    covariances.diagonal().array() += noise();
    cholesky_.compute(covariances);
    // A search crowds round its best points. Least squares counts such a crowd as about one point.
    const Vector ones = cholesky_.solve(Vector::Ones(values_.size()).eval());
    mean_ = ones.dot(values_) / ones.sum();
    const Vector centred = values_.array() - mean_;
    weights_ = cholesky_.solve(centred);
    variance_ = std::max(1e-12, weights_.dot(centred) / double(values_.size()));
  }

  // Of the log posterior. For a covariance K, the likelihood's is trace((a a' - K^-1) dK) / 2.
  Vector gradient() {
    constexpr double kPriorVariance = 2;
    const Table s = distances(known_);
    factorise(s);
    Matrix inverse = Matrix::Identity(s.rows(), s.cols());
    cholesky_.solveInPlace(inverse);
    const Table pull = (weights_ * weights_.transpose() / variance_ - inverse).array() / 2;
    const Table by_square = pull * (-5.0 / 6) * (1 + s) * (-s).exp();
    Vector result = Vector::Zero(log_weights_.size());
    for (Eigen::Index t = 0; t < known_.cols(); t++) {
      for (Eigen::Index i = 0; i < known_.rows(); i++)
        result[t] += (by_square.col(i) * separation(t, known_(i, t))).sum();
    }
    result[known_.cols()] = pull.matrix().trace();
    return result.cwiseProduct(log_weights_.array().exp().matrix()) -
           (log_weights_ - prior_) / kPriorVariance;
  }

  std::vector<Term> terms_;
  Vector prior_;
  Vector log_weights_;  // of each term, and last of the noise
  Vector mean_square_gradient_;

  Table known_;
  Vector values_;
  Eigen::LLT<Matrix> cholesky_;
  Vector weights_;
  double mean_ = 0;
  double variance_ = 1;
};

GaussianProcess::GaussianProcess(const std::vector<Axis>& axes)
    : model_(std::make_unique<Model>(axes)) {}

GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::fit(const std::vector<Point>& points, const std::vector<double>& values,
                          int steps) {
  model_->fit(points, values, steps);
}

std::vector<Prediction> GaussianProcess::predict(const std::vector<Point>& points) const {
  if (points.empty()) return {};  // Eigen cannot solve for no columns
  return model_->predict(points);
}

}  // namespace sgemm
